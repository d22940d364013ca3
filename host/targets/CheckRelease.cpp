#include "host/targets/CheckRelease.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/format/Bitcode.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace offlink::host {
namespace {

/// The files that each release compiled. 0 stands for a release that is not known.
using ForeignFiles = std::map<unsigned, std::vector<std::string>>;

std::optional<unsigned> foreignRelease(const HostObject &object) {
  unsigned producer = bitcodeRelease(object.bytes);
  bool isForeign = object.offload.table.isForeign;
  for (const DeviceImage &image : object.offload.images) {
    if (unsigned major = bitcodeRelease(image.contents)) {
      producer = major;
      isForeign |= !release::canLink(major, image.kind);
    }
  }
  if (!isForeign)
    return std::nullopt;
  // A native object says in its .comment section which compiler made it.
  if (producer == 0)
    object.bytes.rsplit(" version ").second.consumeInteger(10, producer);
  return producer;
}

std::string listFiles(ArrayRef<std::string> files) {
  constexpr size_t mostNamed = 3;
  if (files.size() == 1)
    return files.front();
  if (files.size() <= mostNamed)
    return join(files.drop_back(), ", ") + " and " + files.back();
  return join(files.take_front(mostNamed), ", ") + " and " +
         std::to_string(files.size() - mostNamed) + " more";
}

Error refuse(const ForeignFiles &foreign) {
  Error problems = Error::success();
  for (const auto &[producer, files] : foreign) {
    std::string compiler =
        producer != 0 ? "LLVM " + std::to_string(producer) : "another LLVM release";
    addFailure(problems, listFiles(files) + (files.size() == 1 ? " was" : " were") +
                             " compiled by " + compiler + ", but this offlink is built for LLVM " +
                             Twine(release::major) + "\n>>> compile and link with clang " +
                             Twine(release::major) +
                             ", or use an offlink built against the other release");
  }
  return problems;
}

} // namespace

Error checkRelease(ArrayRef<const HostObject *> objects) {
  ForeignFiles foreign;
  for (const HostObject *object : objects)
    if (std::optional<unsigned> producer = foreignRelease(*object))
      foreign[*producer].push_back(object->origin);
  return refuse(foreign);
}

Error checkHipRelease(ArrayRef<GroupMember> members) {
  ForeignFiles foreign;
  for (const GroupMember &member : members)
    if (unsigned producer = bitcodeRelease(member.contents);
        !member.lazy && !release::canLink(producer, OffloadKind::Hip))
      foreign[producer].push_back(member.origin);
  return refuse(foreign);
}

} // namespace offlink::host
