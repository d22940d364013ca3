// The program's code holds the distances between its sections, so no section's address may change.
// But not every address needs bytes in the file. So a section of images shrinks in two steps:
//
// 1. Its containers move to its start. Only the runtimes' registration records and symbols point to
//    them, and those are corrected.
// 2. The section ends after them, and so does its segment. What followed gets a segment of its own,
//    at the same addresses and earlier in the file.
//
// `strip` cannot keep a longer table of segments, so the new one takes the place of a PT_NOTE.
#include "wrapper/tools/ShrinkLinked.h"
#include "common/abi/Hip.h"
#include "common/format/Bundle.h"
#include "common/format/Containers.h"
#include "common/format/Elf.h"
#include "common/format/ImageSections.h"

#include <map>

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Section = ElfFile::Elf_Shdr;
using Segment = ElfFile::Elf_Phdr;
using Word = support::ulittle64_t;

template <class T> MutableArrayRef<T> editable(ArrayRef<T> items) {
  return {const_cast<T *>(items.data()), items.size()};
}

/// A container's addresses before pruning, and what is left of it.
struct Move {
  uint64_t start, end;
  std::string contents;
  /// Where OpenMP's records may say that its image starts and ends.
  SmallVector<uint64_t, 4> bounds;
  uint64_t newStart = 0;
  bool isPointedTo = false;
};

class Shrinker {
public:
  Shrinker(std::string &bytes, const ElfFile &file, MutableArrayRef<Section> sections,
           MutableArrayRef<Segment> segments, size_t number)
      : bytes(bytes), file(file), sections(sections), segments(segments), section(sections[number]),
        number(number) {}

  /// `before` is the section's contents before pruning.
  void run(StringRef before) {
    if (!planMoves(before))
      return;
    moveContainers();
    cutAt(moves.back().newStart + sizeOf(moves.back()));
  }

private:
  /// OpenMP's runtime still looks at the start of a dropped image.
  static uint64_t sizeOf(const Move &move) { return std::max<uint64_t>(move.contents.size(), 64); }

  bool planMoves(StringRef before) {
    BumpPtrAllocator storage;
    StringRef after = StringRef(bytes).substr(section.sh_offset, section.sh_size);
    auto old = expectedToOptional(readContainers(before, storage));
    auto left = expectedToOptional(readContainers(after, storage));
    if (!old || !left || old->empty())
      return false;
    std::map<uint64_t, StringRef> leftAt;
    for (const Container &container : *left)
      leftAt[container.bytes.data() - after.data()] = container.bytes;
    auto addressOf = [&](const char *byte) { return section.sh_addr + (byte - before.data()); };
    uint64_t next = section.sh_addr;
    for (const Container &container : *old) {
      Move &move = moves.emplace_back(Move{addressOf(container.bytes.begin()),
                                           addressOf(container.bytes.end()),
                                           leftAt[container.bytes.data() - before.data()].str()});
      if (container.format == Container::Format::OffloadBinary)
        for (StringRef range : {container.bytes, container.images.front().contents})
          append_values(move.bounds, addressOf(range.begin()), addressOf(range.end()));
      move.newStart = alignTo(next, MinAlign(move.start, bundleAlignment));
      next = move.newStart + sizeOf(move);
      if (move.newStart > move.start || next > move.newStart + (move.end - move.start))
        return false;
    }
    return true;
  }

  Move *moveAt(uint64_t address) {
    auto found = partition_point(moves, [&](const Move &move) { return move.end <= address; });
    return found != moves.end() && found->start <= address ? &*found : nullptr;
  }

  template <class T> MutableArrayRef<T> entriesOf(const Section &table) const {
    return editable(
        expectedToOptional(file.getSectionContentsAsArray<T>(table)).value_or(ArrayRef<T>()));
  }

  /// By address: the addends that the dynamic linker writes there.
  DenseMap<uint64_t, Word *> findRelativeAddends() const {
    DenseMap<uint64_t, Word *> addends;
    for (const Section &table : sections)
      if (table.sh_type == ELF::SHT_RELA && (table.sh_flags & ELF::SHF_ALLOC))
        for (ElfFile::Elf_Rela &relocation : entriesOf<ElfFile::Elf_Rela>(table))
          if (relocation.getType(false) == file.getRelativeRelocationType() &&
              relocation.r_offset % sizeof(Word) == 0)
            addends[relocation.r_offset] = reinterpret_cast<Word *>(&relocation.r_addend);
    return addends;
  }

  /// A HIP record is a magic number and the bundle's address; an OpenMP record, an image's bounds.
  void findRecords(const Section &data, const DenseMap<uint64_t, Word *> &addends) {
    uint64_t first = alignTo(data.sh_addr, sizeof(Word));
    auto placesOf = [&](uint64_t address) {
      auto *stored = reinterpret_cast<Word *>(&bytes[data.sh_offset + (address - data.sh_addr)]);
      return std::array{addends.contains(address) ? addends.lookup(address) : stored, stored};
    };
    auto redirect = [&](uint64_t address, Move &move) {
      uint64_t old = *placesOf(address)[0];
      for (Word *place : placesOf(address))
        if (*place == old)
          edits.emplace_back(place, move.newStart + std::min(old - move.start, sizeOf(move)));
      move.isPointedTo = true;
    };
    for (uint64_t at = first, next = at + sizeof(Word);
         next + sizeof(Word) <= data.sh_addr + data.sh_size;
         at = std::exchange(next, next + sizeof(Word))) {
      uint64_t one = *placesOf(at)[0], two = *placesOf(next)[0];
      if (Move *move = moveAt(two); move && one == hip::recordHeader && two == move->start)
        redirect(next, *move);
      if (Move *move = moveAt(one);
          move && one < two && is_contained(move->bounds, one) && is_contained(move->bounds, two)) {
        if (move->contents.empty())
          for (Word *place : placesOf(at))
            edits.emplace_back(place, *place == one ? move->newStart : uint64_t{*place});
        else
          redirect(at, *move);
        redirect(next, *move);
      }
    }
  }

  void findSymbols(const Section &table) {
    for (ElfFile::Elf_Sym &symbol : entriesOf<ElfFile::Elf_Sym>(table))
      if (Move *move = symbol.st_shndx == number && symbol.getType() != ELF::STT_SECTION
                           ? moveAt(symbol.st_value)
                           : nullptr) {
        uint64_t offset = std::min(symbol.st_value - move->start, sizeOf(*move));
        move->isPointedTo |= table.sh_type == ELF::SHT_DYNSYM && offset == 0;
        edits.emplace_back(reinterpret_cast<Word *>(&symbol.st_value), move->newStart + offset);
        edits.emplace_back(reinterpret_cast<Word *>(&symbol.st_size),
                           std::min<uint64_t>(symbol.st_size, sizeOf(*move) - offset));
      }
  }

  void moveContainers() {
    DenseMap<uint64_t, Word *> addends = findRelativeAddends();
    for (const Section &other : sections)
      if (other.sh_type == ELF::SHT_SYMTAB || other.sh_type == ELF::SHT_DYNSYM)
        findSymbols(other);
      else if (other.sh_type == ELF::SHT_PROGBITS && &other != &section &&
               (other.sh_flags & (ELF::SHF_ALLOC | ELF::SHF_EXECINSTR)) == ELF::SHF_ALLOC)
        findRecords(other, addends);
    // Something else must then lead to that container, and would lose it.
    if (any_of(moves,
               [](const Move &move) { return move.newStart != move.start && !move.isPointedTo; })) {
      for (Move &move : moves)
        move.newStart = move.start;
      return;
    }
    for (auto [place, value] : edits)
      *place = value;
    char *contents = &bytes[section.sh_offset];
    std::fill_n(contents, section.sh_size, 0);
    for (const Move &move : moves)
      copy(move.contents, contents + (move.newStart - section.sh_addr));
  }

  /// Ends the section at this address.
  void cutAt(uint64_t end) {
    uint64_t oldEnd = section.sh_addr + section.sh_size, alignment = 1;
    Segment *holder = nullptr, *spare = nullptr;
    for (Segment &segment : segments) {
      bool overlaps = segment.p_vaddr < oldEnd && end < segment.p_vaddr + segment.p_memsz;
      if (overlaps && (holder || segment.p_type != ELF::PT_LOAD))
        return;
      holder = overlaps ? &segment : holder;
      if (segment.p_type == ELF::PT_LOAD)
        alignment = std::max<uint64_t>(alignment, segment.p_align);
      // Those with the properties are aligned to 8, and PT_GNU_PROPERTY repeats them.
      if (segment.p_type == ELF::PT_NOTE && (!spare || segment.p_align > spare->p_align))
        spare = &segment;
    }
    uint64_t removed = alignDown(oldEnd - end, alignment);
    if (!holder || removed == 0 || holder->p_vaddr > section.sh_addr ||
        holder->p_vaddr + holder->p_filesz < oldEnd)
      return;
    uint64_t tailStart = holder->p_vaddr + holder->p_memsz;
    for (const Section &other : sections)
      if ((other.sh_flags & ELF::SHF_ALLOC) && other.sh_addr >= oldEnd)
        tailStart = std::min<uint64_t>(tailStart, other.sh_addr);
    Segment tail = *holder;
    uint64_t skipped = tailStart - tail.p_vaddr;
    tail.p_offset += skipped, tail.p_vaddr += skipped, tail.p_paddr += skipped;
    tail.p_memsz -= skipped, tail.p_filesz -= std::min<uint64_t>(skipped, tail.p_filesz);
    if (tail.p_memsz != 0 && !spare)
      return;
    holder->p_memsz = end - holder->p_vaddr;
    holder->p_filesz = holder->p_memsz;
    if (tail.p_memsz != 0)
      replaceSegment(*spare, *holder, tail);
    uint64_t cut = section.sh_offset + section.sh_size;
    section.sh_size = end - section.sh_addr;
    removeBytes(cut - removed, removed);
  }

  /// Loadable segments must stay in the order of their addresses.
  static void replaceSegment(Segment &spare, Segment &before, const Segment &added) {
    spare = added;
    if (&spare > &before)
      std::rotate(&before + 1, &spare, &spare + 1);
    else
      std::rotate(&spare, &spare + 1, &before + 1);
  }

  /// After this, nothing that points into the file is valid.
  void removeBytes(uint64_t start, uint64_t count) {
    auto shift = [&](auto &offset) { offset = offset - (offset >= start + count ? count : 0); };
    for (Section &other : sections)
      shift(other.sh_offset);
    for (Segment &segment : segments)
      shift(segment.p_offset);
    auto &header = const_cast<ElfFile::Elf_Ehdr &>(file.getHeader());
    shift(header.e_phoff);
    shift(header.e_shoff);
    bytes.erase(start, count);
  }

  std::string &bytes;
  const ElfFile &file;
  MutableArrayRef<Section> sections;
  MutableArrayRef<Segment> segments;
  Section &section;
  size_t number;
  /// In the order of their addresses.
  std::vector<Move> moves;
  std::vector<std::pair<Word *, uint64_t>> edits;
};

void shrinkSection(StringRef original, const ImageSection &image, std::string &pruned) {
  auto file = expectedToOptional(ElfFile::create(pruned));
  auto sections = file ? expectedToOptional(file->sections()) : std::nullopt;
  auto segments = file ? expectedToOptional(file->program_headers()) : std::nullopt;
  if (!sections || !segments || any_of(*sections, [&](const Section &section) {
        return errorToBool(section.sh_type == ELF::SHT_NOBITS
                               ? Error::success()
                               : file->getSectionContents(section).takeError());
      }))
    return;
  size_t number =
      (image.sizeField - cantFail(ElfFile::create(original)).getHeader().e_shoff) / sizeof(Section);
  if (number < sections->size() && (*sections)[number].sh_size == image.contents.size())
    Shrinker(pruned, *file, editable(*sections), editable(*segments), number).run(image.contents);
}

} // namespace

std::string shrinkLinkedFile(StringRef original, std::string pruned) {
  for (const ImageSection &image : cantFail(findImageSections(original)))
    if (image.isLoaded)
      shrinkSection(original, image, pruned);
  return pruned;
}

} // namespace offlink::wrapper
