#include "host/LinkerKind.h"

using namespace llvm;

namespace offlink::host {

Expected<LinkerKind> identifyLinker(StringRef linker, Workspace &workspace) {
  Expected<Transcript> version = workspace.capture(linker, {"--version"});
  if (!version)
    return version.takeError();
  StringRef text = version->output;
  return text.starts_with("GNU ld")     ? LinkerKind::Gnu
         : text.starts_with("GNU gold") ? LinkerKind::Gold
         : text.starts_with("mold")     ? LinkerKind::Mold
         : text.contains("LLD")         ? LinkerKind::Lld
                                        : LinkerKind::Unknown;
}

} // namespace offlink::host
