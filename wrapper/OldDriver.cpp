// For each GPU, the driver runs
//
//   lld -flavor gnu -m elf64_amdgpu ... -plugin-opt=mcpu=gfx90a [USER'S FLAGS] -o OUT INPUT...
//
// and then makes a host object of the outputs. A configuration file cannot choose the new driver
// for links alone, so offlink.cfg lets a linker wrapper follow. That sees more: archives, other
// objects, and its own flags. So the inputs are then only passed on to it, in place of OUT.

#include "wrapper/OldDriver.h"

#include "common/CommandLine.h"
#include "common/Driver.h"
#include "common/Errors.h"
#include "common/Files.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/CompileStep.h"
#include "common/abi/TargetId.h"
#include "common/abi/WaveSize.h"
#include "common/format/Archive.h"
#include "common/format/FinishedImage.h"
#include "host/inputs/LinkLine.h"
#include "host/targets/SupportLibrary.h"
#include "wrapper/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Kind = host::LinkArgument::Kind;

struct LldCommand {
  /// Without the flags that are offlink's.
  host::LinkLine line;
  std::vector<std::string> ownFlags;
  std::string processor, features;
  bool isAmdgpu = false;
};

/// "-mattr=+xnack,-sramecc" gives ":xnack+:sramecc-".
std::string targetIdFeatures(StringRef attributes) {
  std::string features;
  for (StringRef attribute : split(attributes, ','))
    if (isTargetIdFeature(attribute.substr(1)))
      features += (":" + attribute.substr(1) + attribute.take_front()).str();
  return features;
}

LldCommand parse(ArrayRef<std::string> words) {
  LldCommand command;
  std::vector<std::string> others;
  for (const std::string &word : words)
    (isOwnDeviceLinkerFlag(word) ? command.ownFlags : others).push_back(word);
  command.line = host::LinkLine(others);
  for (const host::LinkArgument &argument : command.line.arguments()) {
    StringRef name = StringRef(argument.words.front()).ltrim('-'), value = argument.value;
    command.isAmdgpu |= name == "m" && value == "elf64_amdgpu";
    if (name.starts_with("plugin-opt") && value.consume_front("mcpu="))
      command.processor = value;
    else if (name.starts_with("plugin-opt") && value.consume_front("-mattr="))
      command.features += targetIdFeatures(value);
  }
  return command;
}

bool needsOfflink(const host::LinkArgument &argument) {
  auto file =
      argument.kind == Kind::File ? expectedToOptional(mapFile(argument.value)) : std::nullopt;
  if (!file)
    return false;
  auto isBitcode = [](StringRef bytes) { return identify_magic(bytes) == file_magic::bitcode; };
  bool found = isBitcode((*file)->getBuffer()) || holdsFinishedImage((*file)->getBuffer()) ||
               host::needsSupportLibrary((*file)->getBuffer());
  if (identify_magic((*file)->getBuffer()) == file_magic::archive)
    consumeError(forEachMember(**file, [&](const ArchiveMember &member) {
      found |= isBitcode(member.bytes);
      return Error::success();
    }));
  return found;
}

bool isMachineCode(const host::LinkArgument &argument) {
  file_magic magic;
  return argument.kind == Kind::File && !identify_magic(argument.value, magic) &&
         magic == file_magic::elf_relocatable;
}

/// The driver also runs lld to compile, or to make device code alone, and lld's own command does
/// not always show which. In doubt, the answer is no.
bool wrapperFollows(const LldCommand &command) {
  if (!is_contained(command.ownFlags, driver::configuredFlag))
    return false;
  // This spares a compile the question.
  auto inputs = make_filter_range(command.line.arguments(), [](const host::LinkArgument &argument) {
    return argument.kind == Kind::File;
  });
  if (all_of(inputs, isMachineCode))
    return false;
  std::vector<driver::Job> jobs = driver::askForJobs();
  return !jobs.empty() && driver::runsWrapper(jobs.back()) &&
         none_of(jobs, driver::compilesFinalDeviceCode);
}

/// The wrapper finds the user's own flags, which precede the output, and all archives by itself.
Error passInputsOn(const host::LinkLine &line) {
  std::vector<NewArchiveMember> members;
  bool isAfterOutput = false;
  for (const host::LinkArgument &argument : line.arguments()) {
    isAfterOutput |= argument.kind == Kind::Output;
    if (!isAfterOutput || argument.kind != Kind::File)
      continue;
    auto member = NewArchiveMember::getFile(argument.value, /*Deterministic=*/true);
    if (!member)
      return createFileError(argument.value, member.takeError());
    if (StringRef bytes = member->Buf->getBuffer();
        !bytes.empty() && identify_magic(bytes) != file_magic::archive)
      members.push_back(std::move(*member));
  }
  auto archive = writeArchiveToBuffer(members, SymtabWritingMode::NoSymtab, object::Archive::K_GNU,
                                      /*Deterministic=*/true, /*Thin=*/false);
  return archive ? writeFile(line.output(), (*archive)->getBuffer()) : archive.takeError();
}

std::vector<const char *> realLldCommand(ArrayRef<const char *> arguments) {
  std::vector<const char *> words = {OFFLINK_LLVM_PREFIX "/bin/lld"};
  copy_if(arguments, std::back_inserter(words), std::not_fn(isOwnDeviceLinkerFlag));
  return words;
}

/// It returns only if lld cannot be run.
Error becomeRealLld(ArrayRef<const char *> arguments) {
  std::vector<const char *> words = realLldCommand(arguments);
  words.push_back(nullptr);
  execv(words.front(), const_cast<char **>(words.data()));
  return createFileError(words.front(), errnoAsErrorCode());
}

std::vector<std::string> argumentsFor(const LldCommand &command, const char *action) {
  std::vector<std::string> words = command.ownFlags;
  append_values(words, action, ("--triple=" + amdgpu::triple).str(),
                "--arch=" + command.processor + command.features, "-o",
                command.line.output().str());
  return words;
}

std::vector<std::string> wrapperArguments(const LldCommand &command) {
  std::vector<std::string> words = argumentsFor(command, "--offlink-emit-image");
  for (const host::LinkArgument &argument : command.line.arguments()) {
    StringRef first = argument.words.front(), value = argument.value;
    // An object without device code gives an empty file.
    uint64_t bytes = 0;
    bool isEmpty = argument.kind == Kind::File && !sys::fs::file_size(value, bytes) && bytes == 0;
    if (first.ltrim('-') == "save-temps")
      words.emplace_back("--save-temps");
    else if (unsigned size = value.starts_with("-mattr=") ? waveSizeIn(value.split('=').second) : 0)
      words.push_back("--offlink-target-feature=" + withWaveSize("", size));
    else if (!isEmpty && argument.kind != Kind::Output && first != "-flavor" &&
             !value.starts_with("mcpu=") && !value.starts_with("-mattr="))
      for (const std::string &word : argument.words)
        words.push_back(("--device-linker=" + amdgpu::triple + "=" + word).str());
  }
  return words;
}

} // namespace

Error runAsLld(ArrayRef<const char *> arguments, function_ref<Error(ArrayRef<const char *>)> link) {
  Expected<std::vector<std::string>> words = expandResponseFiles(arguments);
  if (!words)
    return words.takeError();
  LldCommand command = parse(*words);
  if (command.isAmdgpu && wrapperFollows(command))
    return passInputsOn(command.line);
  if (!command.isAmdgpu || command.processor.empty() || command.line.has(Kind::Relocatable))
    return becomeRealLld(arguments);
  auto run = [&](const std::vector<std::string> &translated) {
    return link(to_vector(map_range(translated, std::mem_fn(&std::string::c_str))));
  };
  if (any_of(command.line.arguments(), needsOfflink))
    return run(wrapperArguments(command));
  // Asking for a report must not change the image, so lld still makes it.
  if (!sys::Process::GetEnv(compile_step::flagsVariable))
    return becomeRealLld(arguments);
  std::vector<const char *> lld = realLldCommand(arguments);
  if (sys::ExecuteAndWait(lld.front(), to_vector_of<StringRef>(lld)) != 0)
    return failure("lld has failed");
  return run(argumentsFor(command, "--offlink-describe-output"));
}

} // namespace offlink::wrapper
