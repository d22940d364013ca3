#include "device/link/Lld.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "device/link/LinkImage.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TimeProfiler.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace offlink::device {
namespace {

/// One archive costs the file system far less than an object for each slice.
Expected<std::string> writeArchiveOf(ArrayRef<MemoryBufferRef> objects, const Services &services) {
  std::vector<NewArchiveMember> members(objects.begin(), objects.end());
  auto archive = writeArchiveToBuffer(members, SymtabWritingMode::NoSymtab, object::Archive::K_GNU,
                                      /*Deterministic=*/true, /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  Expected<std::string> path = services.temporaryPath("slices.a");
  if (!path)
    return path.takeError();
  if (Error error = writeFile(*path, (*archive)->getBuffer()))
    return error;
  return path;
}

std::vector<std::string> lldArguments(const Plan &plan, StringRef archive, StringRef output) {
  std::vector<std::string> arguments = {
      "ld.lld",          "-shared",         "--no-undefined", "--threads=1",        "--no-demangle",
      "--error-limit=0", "--whole-archive", archive.str(),    "--no-whole-archive", "-o",
      output.str()};
  if (!plan.wholeImage) {
    arguments.emplace_back("--gc-sections");
    // By default the DWARF of a dropped function moves to address 0, and may cover live code.
    for (StringRef section : {"addr", "aranges", "frame", "info", "line", "loclists", "rnglists"})
      arguments.push_back(
          ("-zdead-reloc-in-nonalloc=.debug_" + section + "=0xffffffffffffffff").str());
    for (auto [id, node] : enumerate(plan.program().nodes))
      if (node.root && node.symbol->isDefined() && !node.symbol->exported)
        arguments.push_back(("--undefined=" + plan.linkName(id)).str());
  }
  // AMD's loader finds kernels and variables in the table that --strip-all would remove.
  for (StringRef argument : plan.request().linkerArguments)
    arguments.emplace_back(
        is_contained({"-s", "-strip-all", "--strip-all"}, argument) ? "--strip-debug" : argument);
  return arguments;
}

/// lld knows only slices, so its undefined symbols are explained again from the index.
Error explainLldFailure(const Plan &plan, StringRef messages) {
  Regex undefined("^undefined (hidden |protected |internal )?symbol: ([^\n]*)");
  Error errors = Error::success();
  for (StringRef message : drop_begin(split(messages, "ld.lld: error: "))) {
    SmallVector<StringRef, 3> parts;
    addError(errors, undefined.match(message, &parts)
                         ? undefinedSymbol(plan, parts[2])
                         : failure("cannot link the device code for " +
                                   plan.request().target.name() + ": " + message.trim()));
  }
  if (errors)
    return errors;
  return failure("lld failed for " + plan.request().target.name() + ": " + messages.trim());
}

/// Returns lld's messages, as an error if it failed.
Reply linkInWorker(ArrayRef<std::string> arguments) {
  std::vector<const char *> pointers;
  transform(arguments, std::back_inserter(pointers), std::mem_fn(&std::string::c_str));
  std::string messages;
  raw_string_ostream out(messages);
  // lld returns from a fatal error only through LLVM's crash recovery.
  CrashRecoveryContext::Enable();
  if (lld::lldMain(pointers, outs(), out, {{lld::Gnu, &lld::elf::link}}).retCode)
    return failure(messages);
  return messages;
}

} // namespace

Expected<std::unique_ptr<MemoryBuffer>> runLld(const Plan &plan, ArrayRef<MemoryBufferRef> objects,
                                               const Tools &tools) {
  TimeTraceScope scope("lld");
  std::string archive, output;
  if (Error error = joinErrors(writeArchiveOf(objects, tools.services).moveInto(archive),
                               tools.services.temporaryPath("image").moveInto(output)))
    return error;
  std::vector<std::string> arguments = lldArguments(plan, archive, output);
  // CMake would take a line that begins with a linker's name for the host link.
  if (tools.options.verbose)
    tools.services.print("offlink: " + join(arguments, " "));
  Reply messages = tools.workers.runOne([&] { return linkInWorker(arguments); });
  if (messages.errorIsA<CrashError>())
    return messages.takeError();
  if (!messages)
    return explainLldFailure(plan, toString(messages.takeError()));
  if (!messages->empty())
    tools.services.print(StringRef(*messages).rtrim());
  return readFile(output);
}

} // namespace offlink::device
