#include "host/inputs/InputFiles.h"

#include "common/Errors.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Format = InputFile::Format;

Format identifyFormat(StringRef bytes) {
  switch (identify_magic(bytes)) {
  case file_magic::archive:
    return Format::Archive;
  case file_magic::elf_shared_object:
    return Format::SharedLibrary;
  case file_magic::elf_relocatable:
  case file_magic::bitcode:
  case file_magic::offload_binary:
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
    return Format::Object;
  default:
    return bytes.contains('\0') ? Format::Other : Format::Text;
  }
}

} // namespace

ErrorOr<FileReader::Opened> FileReader::open(StringRef path) {
  sys::fs::file_status status;
  if (std::error_code error = sys::fs::status(path, status))
    return error;
  if (!sys::fs::is_regular_file(status))
    return std::make_error_code(std::errc::invalid_argument);
  inputs.ledger.addInput(path);
  auto known = inputs.fileIndices.find(status.getUniqueID());
  bool isNew = known == inputs.fileIndices.end();
  if (isNew) {
    auto buffer = MemoryBuffer::getFile(path, false, false);
    if (!buffer)
      return buffer.getError();
    known = inputs.fileIndices.emplace(status.getUniqueID(), inputs.files.size()).first;
    inputs.files.push_back(
        {path.str(), identifyFormat((*buffer)->getBuffer()), std::move(*buffer)});
  }
  const InputFile &file = inputs.files[known->second];
  return Opened{file.format, file.buffer->getBuffer(), known->first, isNew};
}

Error FileReader::addObjects(StringRef path, const Opened &file, bool lazy) {
  if (file.format == Format::Object)
    return addObject(path,
                     {.origin = path.str(), .file = file.id, .bytes = file.bytes, .lazy = lazy});
  return file.format == Format::Archive ? addArchive(path, file, lazy) : Error::success();
}

Error FileReader::addArchive(StringRef path, const Opened &file, bool lazy) {
  Error problems = Error::success();
  if (Error damage = forEachMember(
          {file.bytes, path},
          [&](const ArchiveMember &member) {
            addError(problems, addMember(path, file, member, lazy));
            return Error::success();
          },
          Damage::BeyondDeviceCode))
    addError(problems, createFileError(path, std::move(damage)));
  return problems;
}

Error FileReader::addMember(StringRef path, const Opened &file, const ArchiveMember &member,
                            bool lazy) {
  HostObject object{
      .origin = (path + "(" + member.name + ")").str(), .file = file.id, .lazy = lazy};
  if (!member.isThin()) {
    object.member = member.name;
    object.bytes = member.bytes;
    return addObject(path, std::move(object));
  }

  ErrorOr<Opened> target = open(member.path);
  // A missing member is an error only if the host linker needs it, and then the linker says so.
  if (!target)
    return Error::success();
  if (target->format == Format::Archive)
    return isThinArchive(target->bytes) && !target->isNew ? Error::success()
                                                          : addArchive(member.path, *target, lazy);
  object.file = target->id;
  object.bytes = target->bytes;
  return addObject(member.path, std::move(object));
}

Error FileReader::addObject(StringRef path, HostObject object) {
  auto [known, isNew] = objectIndices.try_emplace(object.bytes.data(), inputs.objects.size());
  if (!isNew) {
    inputs.objects[known->second].lazy &= object.lazy;
    return Error::success();
  }
  Error error = readOffloadContents(object.bytes, inputs.storage).moveInto(object.offload);
  if (object.offload.offloads())
    inputs.ledger.watch(path);
  inputs.incomplete |= object.offload.namesLibraries;
  inputs.objects.push_back(std::move(object));
  return error ? createFileError(inputs.objects.back().origin, std::move(error)) : Error::success();
}

Error addLazyInput(HostInputs &inputs, StringRef path) {
  FileReader reader(inputs);
  ErrorOr<FileReader::Opened> file = reader.open(path);
  if (!file)
    return createFileError(path, file.getError());
  return file->isNew ? reader.addObjects(path, *file, true) : Error::success();
}

} // namespace offlink::host
