#include "common/format/Archive.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/format/Bundle.h"
#include "common/format/OffloadBinary.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink {
namespace {

/// It goes on for as long as this returns true.
using Visit = function_ref<bool(const ArchiveMember &)>;

/// GNU ar lists a member of another archive as "/NAME_OFFSET:MEMBER_OFFSET", which LLVM cannot
/// read. That archive is visited once.
Error walkThin(MemoryBufferRef archive, Visit visit) {
  using Header = object::UnixArMemHdrType;
  StringRef rest = archive.getBuffer().substr(sizeof object::ThinArchiveMagic - 1), longNames;
  StringSet<> seen;
  while (rest.size() >= sizeof(Header)) {
    const auto &header = *reinterpret_cast<const Header *>(rest.data());
    StringRef name = StringRef(header.Name, sizeof header.Name).rtrim(' ');
    rest = rest.drop_front(sizeof header);
    uint64_t size = 0, offset = 0;
    if (StringRef(header.Size, sizeof header.Size).rtrim(' ').getAsInteger(10, size))
      return failure("a member's header is damaged");
    // Only these tables have their bytes in the archive.
    if (is_contained({"/", "//", "/SYM64/"}, name)) {
      if (name == "//")
        longNames = rest.take_front(size);
      rest = rest.substr(alignTo(size, 2));
      continue;
    }
    if (name.consume_front("/"))
      name = name.consumeInteger(10, offset) ? "" : longNames.substr(offset).split('\n').first;
    name.consume_back("/");
    if (name.empty())
      return failure("a member's name is damaged");
    SmallString<128> path(
        sys::path::is_absolute(name) ? "" : sys::path::parent_path(archive.getBufferIdentifier()));
    sys::path::append(path, name);
    if (seen.insert(path).second && !visit({name.str(), std::string(path)}))
      break;
  }
  return Error::success();
}

/// `unread` is left as what follows the last member that was whole.
Error walkOrdinary(MemoryBufferRef bytes, Visit visit, StringRef &unread) {
  auto archive = object::Archive::create(bytes);
  if (!archive)
    return archive.takeError();
  Error damage = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(damage)) {
    Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return joinErrors(std::move(damage), member.takeError());
    if (member->getBufferEnd() > bytes.getBufferEnd())
      return joinErrors(std::move(damage), failure("the archive is cut short"));
    unread = bytes.getBuffer().drop_front(member->getBufferEnd() - bytes.getBufferStart());
    if (!visit({member->getBufferIdentifier().str(), "", member->getBuffer()}))
      break;
  }
  return damage;
}

Error walk(MemoryBufferRef archive, Visit visit, StringRef &unread) {
  unread = archive.getBuffer();
  return isThinArchive(unread) ? walkThin(archive, visit) : walkOrdinary(archive, visit, unread);
}

} // namespace

Expected<MemoryBufferRef> ArchiveMember::read(BumpPtrAllocator &storage) const {
  StringRef identifier = StringRef(name).copy(storage);
  if (!isThin())
    return MemoryBufferRef(bytes, identifier);
  auto file = mapFile(path);
  if (!file)
    return file.takeError();
  return MemoryBufferRef((*file)->getBuffer().copy(storage), identifier);
}

bool isThinArchive(StringRef bytes) { return bytes.starts_with(object::ThinArchiveMagic); }

Error forEachMember(MemoryBufferRef archive, function_ref<Error(const ArchiveMember &)> visit,
                    Damage tolerated) {
  Error problem = Error::success();
  StringRef unread;
  Error damage = walk(
      archive,
      [&](const ArchiveMember &member) {
        addError(problem, visit(member));
        return !problem;
      },
      unread);
  if (damage && tolerated == Damage::BeyondDeviceCode && !isThinArchive(archive.getBuffer()) &&
      !unread.contains(offloadBinaryMagic) && !unread.contains(bundleMagic)) {
    consumeError(std::move(damage));
    return problem;
  }
  return joinErrors(std::move(problem), std::move(damage));
}

StringRef firstMember(MemoryBufferRef archive) {
  StringRef first, unread;
  auto keep = [&](const ArchiveMember &member) {
    first = member.bytes;
    return false;
  };
  consumeError(walk(archive, keep, unread));
  return first;
}

Expected<std::string> flattenThinArchive(MemoryBufferRef archive) {
  BumpPtrAllocator storage;
  std::vector<NewArchiveMember> members;
  auto add = [&](MemoryBufferRef file) {
    members.emplace_back(file).MemberName = sys::path::filename(file.getBufferIdentifier());
    return Error::success();
  };
  if (Error error = forEachMember(archive, [&](const ArchiveMember &member) -> Error {
        Expected<MemoryBufferRef> file = member.read(storage);
        if (!file)
          return file.takeError();
        if (!file->getBuffer().starts_with(object::ArchiveMagic))
          return add(*file);
        return forEachMember(*file, [&](const ArchiveMember &inner) -> Error {
          return add(cantFail(inner.read(storage)));
        });
      }))
    return error;
  auto written =
      writeArchiveToBuffer(members, SymtabWritingMode::NormalSymtab, object::Archive::K_GNU,
                           /*Deterministic=*/true, /*Thin=*/false);
  if (!written)
    return written.takeError();
  return (*written)->getBuffer().str();
}

std::vector<std::string> thinMemberPaths(MemoryBufferRef file) {
  std::vector<std::string> paths;
  if (isThinArchive(file.getBuffer()))
    consumeError(walkThin(file, [&](const ArchiveMember &member) {
      paths.push_back(member.path);
      return true;
    }));
  return paths;
}

} // namespace offlink
