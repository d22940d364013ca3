#include "runtime-stubs/gpu/LoadedImages.h"

#include "runtime-stubs/gpu/Bundle.h"
#include "runtime-stubs/gpu/Image.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/MemoryBuffer.h"

// Last, as its macros have the names of LLVM's constants.
#include <link.h>

using namespace llvm;

namespace offlink::stubs {
namespace {

std::vector<std::string> listLoadedFiles() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info *file, size_t, void *list) {
        static_cast<std::vector<std::string> *>(list)->emplace_back(
            *file->dlpi_name ? file->dlpi_name : "/proc/self/exe");
        return 0;
      },
      &paths);
  return paths;
}

/// OpenMP's containers differ between releases, so this looks for the code objects in them.
std::vector<TargetId> listCodeObjects(StringRef bytes) {
  std::vector<TargetId> ids;
  while ((bytes = bytes.substr(bytes.find("\177ELF"))).size() >= 64) {
    std::optional<TargetId> id = Image::targetOf(bytes);
    if (id)
      ids.push_back(*id);
    bytes = bytes.substr(id ? std::max<uint64_t>(Image::measure(bytes.begin()), 1) : 1);
  }
  return ids;
}

/// A file that cannot be read has no images. The runtime that needs them will say so.
void addImagesOf(StringRef bytes, std::vector<std::vector<TargetId>> &found) {
  auto file = expectedToOptional(object::ELF64LEFile::create(bytes));
  auto sections = file ? expectedToOptional(file->sections()) : std::nullopt;
  if (!file || !sections)
    return;
  for (const auto &section : *sections) {
    StringRef name = expectedToOptional(file->getSectionName(section)).value_or("");
    StringRef contents = bytes.substr(section.sh_offset, section.sh_size);
    // A file's first bundle speaks for the others, which may be many and compressed.
    std::vector<TargetId> ids = name == ".hip_fatbin"                  ? listTargets(contents)
                                : name.starts_with(".llvm.offloading") ? listCodeObjects(contents)
                                                                       : std::vector<TargetId>();
    if (!ids.empty())
      found.push_back(std::move(ids));
  }
}

} // namespace

std::vector<std::vector<TargetId>> findLoadedImages() {
  std::vector<std::vector<TargetId>> found;
  for (const std::string &path : listLoadedFiles())
    if (auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false))
      addImagesOf((*file)->getBuffer(), found);
  return found;
}

} // namespace offlink::stubs
