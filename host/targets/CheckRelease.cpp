#include "host/targets/CheckRelease.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/format/Bitcode.h"

using namespace llvm;

namespace offlink::host {

Error checkRelease(const HostObject &object) {
  unsigned producer = bitcodeRelease(object.bytes);
  bool isForeign = object.offload.table.isForeign;
  for (const DeviceImage &image : object.offload.images) {
    if (unsigned major = bitcodeRelease(image.contents)) {
      producer = major;
      isForeign |= !release::canLink(major, image.kind);
    }
  }
  if (!isForeign)
    return Error::success();
  // A native object says in its .comment section which compiler made it.
  if (producer == 0)
    object.bytes.rsplit(" version ").second.consumeInteger(10, producer);
  std::string compiler =
      producer != 0 ? "LLVM " + std::to_string(producer) : "another LLVM release";
  return failure(object.origin + " was compiled by " + compiler +
                 ", but this offlink is built for LLVM " + Twine(release::major) +
                 "\n>>> compile and link with clang " + Twine(release::major) +
                 ", or use an offlink built against the other release");
}

} // namespace offlink::host
