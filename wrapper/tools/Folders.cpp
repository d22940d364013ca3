#include "wrapper/tools/Folders.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/format/Elf.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

Expected<std::vector<std::string>> listFiles(StringRef folder) {
  std::vector<std::string> files, pending = {folder.str()};
  while (!pending.empty()) {
    std::string current = std::move(pending.back());
    pending.pop_back();
    std::error_code problem;
    for (sys::fs::directory_iterator entry(current, problem), end; !problem && entry != end;
         entry.increment(problem)) {
      if (sys::fs::is_regular_file(entry->path()))
        files.push_back(entry->path());
      else if (isFolder(entry->path()) && !sys::fs::is_symlink_file(entry->path()))
        pending.push_back(entry->path());
    }
    if (problem)
      return createFileError(current, problem);
  }
  sort(files);
  return files;
}

bool mayHoldDeviceCode(StringRef bytes) {
  return classifyFile(bytes) != FileKind::Other && (!isElf(bytes) || isElf64(bytes));
}

Error visitResult(Expected<Inventory> inventory, function_ref<Error(Inventory &)> visit) {
  return inventory ? visit(*inventory) : inventory.takeError();
}

} // namespace

bool isFolder(StringRef path) { return sys::fs::is_directory(path); }

Error forEachInventory(StringRef path, function_ref<Error(Inventory &)> visit) {
  if (!isFolder(path))
    return visitResult(readInventory(path), visit);
  Expected<std::vector<std::string>> files = listFiles(path);
  if (!files)
    return files.takeError();
  Error problems = Error::success();
  for (const std::string &name : *files) {
    auto file = mapFile(name);
    if (!file)
      addError(problems, file.takeError());
    else if (mayHoldDeviceCode((*file)->getBuffer()))
      addError(problems, visitResult(takeInventory(name, std::move(*file)), visit));
  }
  return problems;
}

} // namespace offlink::wrapper
