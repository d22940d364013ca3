// No one way suits all linkers. gold moves a section that is flagged as large behind .bss. GNU ld
// ignores the flag, and lld moves it to the front, which only position-independent code survives;
// both take a script that extends their own. mold has neither, but sorts sections by name.
#include "host/output/LargeImages.h"

#include "common/format/ImageSections.h"
#include "host/LinkerKind.h"

using namespace llvm;

namespace offlink::host {

Expected<LargeImagePlacement> placeLargeImages(ArrayRef<FatBinary> binaries, StringRef linker,
                                               Workspace &workspace) {
  uint64_t size = 0;
  for (const FatBinary &binary : binaries)
    for (const std::string &part : binary.parts)
      size += part.size();
  LargeImagePlacement placement{.isLarge = size > (uint64_t(1) << 26)};
  if (!placement.isLarge)
    return placement;

  Expected<LinkerKind> kind = identifyLinker(linker, workspace);
  if (!kind)
    return kind.takeError();
  // Tools find a fat binary by the name of its section, so that changes only when it must.
  if (*kind == LinkerKind::Mold && size > (uint64_t(1) << 30))
    placement.sectionPrefix = leadingSectionPrefix;
  if (*kind == LinkerKind::Mold || *kind == LinkerKind::Gold)
    return placement;

  std::string script = "SECTIONS {\n";
  for (const FatBinary &binary : binaries) {
    StringRef name = fatBinarySection(binary.kind);
    // The gap of a page starts a new, read-only segment.
    script +=
        (name + " ALIGN(CONSTANT(MAXPAGESIZE)) + CONSTANT(MAXPAGESIZE) : { *(" + name + ") }\n")
            .str();
  }
  script += "} INSERT AFTER .bss;\n";
  if (Error error = workspace.write("images.ld", {script}).moveInto(placement.script))
    return error;
  return placement;
}

} // namespace offlink::host
