#include "common/format/Archive.h"

#include "common/Errors.h"

using namespace llvm;

namespace offlink {
namespace {

/// Goes on for as long as `visit` returns true.
Error walk(MemoryBufferRef bytes, function_ref<bool(const ArchiveMember &)> visit) {
  auto archive = object::Archive::create(bytes);
  if (!archive)
    return archive.takeError();
  Error damage = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(damage))
    if (!visit(ArchiveMember(child)))
      break;
  return damage;
}

} // namespace

Expected<MemoryBufferRef> ArchiveMember::read(BumpPtrAllocator &storage) const {
  Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
  if (!member)
    return member;
  // LLVM frees the file of a thin member when the walk ends.
  if (isThin())
    return MemoryBufferRef(member->getBuffer().copy(storage), member->getBufferIdentifier());
  if (member->getBufferEnd() > child.getParent()->getData().end())
    return failure("the archive is cut short");
  return member;
}

bool isThinArchive(StringRef bytes) { return bytes.starts_with(object::ThinArchiveMagic); }

Error forEachMember(MemoryBufferRef archive, function_ref<Error(const ArchiveMember &)> visit) {
  Error problem = Error::success();
  Error damage = walk(archive, [&](const ArchiveMember &member) {
    addError(problem, visit(member));
    return !problem;
  });
  return joinErrors(std::move(problem), std::move(damage));
}

StringRef firstMember(MemoryBufferRef archive) {
  MemoryBufferRef first;
  if (!isThinArchive(archive.getBuffer()))
    consumeError(walk(archive, [&](const ArchiveMember &member) {
      BumpPtrAllocator unused;
      consumeError(member.read(unused).moveInto(first));
      return false;
    }));
  return first.getBuffer();
}

std::vector<std::string> thinMemberPaths(MemoryBufferRef file) {
  std::vector<std::string> paths;
  if (isThinArchive(file.getBuffer()))
    consumeError(walk(file, [&](const ArchiveMember &member) {
      paths.push_back(expectedToOptional(member.path()).value_or(""));
      return true;
    }));
  return paths;
}

} // namespace offlink
