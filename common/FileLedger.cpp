#include "common/FileLedger.h"

#include "common/Errors.h"
#include "common/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace offlink {
namespace {

auto versionOf(const fs::file_status &status) {
  return std::tuple(status.getUniqueID(), status.getSize(), status.getLastModificationTime());
}

/// Clang reads these, so the wrapper has not heard of them.
bool isSourceFile(StringRef path) {
  constexpr StringLiteral extensions = ".c .cc .cp .cpp .cxx .c++ .cppm .cu .hip .h .hh .hpp .hxx "
                                       ".cuh .inc .inl .ipp .tcc .f .f90 .f95 .f03 .f08 .rsp .cfg";
  return is_contained(split(extensions, ' '), sys::path::extension(path).lower()) &&
         fs::exists(path);
}

} // namespace

void FileLedger::addInput(StringRef path) {
  if (fs::file_status status; !fs::status(path, status) && fs::is_regular_file(status))
    read.try_emplace(path.str(), status);
}

void FileLedger::watch(StringRef path) {
  if (!read.contains(path.str()))
    addInput(path);
  if (read.contains(path.str()))
    watched.insert(path.str());
}

void FileLedger::addOutput(StringRef path, StringRef purpose) {
  written.emplace(path, purpose);
  own.emplace(path, purpose);
}

void FileLedger::addForeignOutput(StringRef path, StringRef purpose) {
  written.emplace(path, purpose);
}

std::string FileLedger::findObstacle(StringRef path, StringRef purpose) const {
  if (path.empty())
    return "it has no name";
  Expected<std::string> file = destinationOf(path);
  if (!file || file->empty())
    return toString(file.takeError());
  if (fs::UniqueID id; !fs::getUniqueID(*file, id))
    for (const auto &[input, status] : read)
      if (status.getUniqueID() == id)
        return "it is an input of the link";
  if (isSourceFile(*file))
    return "it is a source file";
  for (const auto &[other, itsPurpose] : written)
    if ((other != path || itsPurpose != purpose) &&
        expectedToOptional(destinationOf(other)) == *file)
      return "it is " + itsPurpose;
  std::error_code problem = fs::access(sys::path::parent_path(*file), fs::AccessMode::Write);
  return problem ? problem.message() : "";
}

Error FileLedger::checkOutput(StringRef path, StringRef purpose) const {
  std::string cause = findObstacle(path, purpose);
  return cause.empty() ? Error::success()
                       : failure("cannot write " + purpose + " to '" + path + "': " + cause);
}

Error FileLedger::checkOutputs() const {
  for (const auto &[path, purpose] : own)
    if (Error error = checkOutput(path, purpose))
      return error;
  return Error::success();
}

Error FileLedger::checkUnchanged() const {
  for (const std::string &path : watched)
    if (fs::file_status now; fs::status(path, now) || versionOf(now) != versionOf(read.at(path)))
      return fileFailure(path, "it changed during the link; link again");
  return Error::success();
}

std::vector<std::string> FileLedger::inputs() const {
  std::vector<std::string> paths;
  paths.reserve(read.size());
  for (const auto &file : read)
    paths.push_back(file.first);
  return paths;
}

std::vector<std::string> FileLedger::outputs() const {
  std::vector<std::string> paths;
  paths.reserve(written.size());
  for (const auto &file : written)
    paths.push_back(file.first);
  return paths;
}

} // namespace offlink
