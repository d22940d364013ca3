#include "device/support/Digest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Error.h"

#include <link.h>

using namespace llvm;

namespace offlink::device {
namespace {

using Segment = ElfW(Phdr);

StringRef contentsOf(const dl_phdr_info &object, const Segment &segment) {
  return {reinterpret_cast<const char *>(object.dlpi_addr + segment.p_vaddr), segment.p_filesz};
}

/// The object's build ID, or its machine code if it was linked without one.
std::string identityOf(const dl_phdr_info &object, StringRef code) {
  static constexpr std::array<char, 8> typeAndOwner = {NT_GNU_BUILD_ID, 0, 0, 0, 'G', 'N', 'U', 0};
  for (const Segment &segment : ArrayRef(object.dlpi_phdr, object.dlpi_phnum)) {
    StringRef notes = contentsOf(object, segment);
    if (segment.p_type == PT_NOTE && notes.contains({typeAndOwner.data(), typeAndOwner.size()}))
      return notes.str();
  }
  return digestOf(code);
}

int appendIfCompiler(dl_phdr_info *object, size_t, void *identities) {
  const std::array landmarks = {reinterpret_cast<const char *>(&buildDigest),
                                reinterpret_cast<const char *>(&llvm::inconvertibleErrorCode)};
  for (const Segment &segment : ArrayRef(object->dlpi_phdr, object->dlpi_phnum)) {
    StringRef code = contentsOf(*object, segment);
    auto isInside = [&](const char *at) { return at >= code.begin() && at < code.end(); };
    // Without PIE, the address of a library function is that of a stub in the program.
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
        (any_of(landmarks, isInside) || StringRef(object->dlpi_name).contains("libLLVM")))
      *static_cast<std::string *>(identities) += identityOf(*object, code);
  }
  return 0;
}

} // namespace

Digest digestOf(StringRef bytes) {
  return toHex(BLAKE3::hash<digestBytes>(arrayRefFromStringRef(bytes)), /*LowerCase=*/true);
}

Digest buildDigest() {
  std::string identities;
  dl_iterate_phdr(appendIfCompiler, &identities);
  return digestOf(identities);
}

} // namespace offlink::device
