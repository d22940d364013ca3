// LLVM's nodes of debug information cannot be changed, and making each anew would take longer than
// cutting the piece. So their fields are overwritten just while the bitcode is written, which looks
// no node up by its contents.

#include "device/cut/HideLines.h"

#include "common/Errors.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offlink::device {
namespace {

using Checksum = std::optional<DIFile::ChecksumInfo<MDString *>>;

// An explicit instantiation may name a private member. A release that lacks one fails to build.
unsigned &lineOf(DIType &node);
unsigned &lineOf(DIVariable &node);
unsigned &lineOf(DISubprogram &node);
unsigned &scopeLineOf(DISubprogram &node);
Checksum &checksumOf(DIFile &node);
template <auto type, auto variable, auto subprogram, auto scope, auto checksum>
struct PrivateFields {
  friend unsigned &lineOf(DIType &node) { return node.*type; }
  friend unsigned &lineOf(DIVariable &node) { return node.*variable; }
  friend unsigned &lineOf(DISubprogram &node) { return node.*subprogram; }
  friend unsigned &scopeLineOf(DISubprogram &node) { return node.*scope; }
  friend Checksum &checksumOf(DIFile &node) { return node.*checksum; }
};
template struct PrivateFields<&DIType::Line, &DIVariable::Line, &DISubprogram::Line,
                              &DISubprogram::ScopeLine, &DIFile::Checksum>;

struct ProtectedFields : MDNode {
  /// The other nodes keep their line there.
  static unsigned &word(MDNode &node) { return node.*&ProtectedFields::SubclassData32; }
  static void set(MDNode &node, unsigned operand, Metadata *value) {
    (node.*&ProtectedFields::setOperand)(operand, value);
  }
};

std::vector<MDNode *> findNodes(Module &piece) {
  SetVector<MDNode *, std::vector<MDNode *>, SmallPtrSet<MDNode *, 32>> nodes;
  auto add = [&](Metadata *operand) {
    if (auto *node = dyn_cast_or_null<MDNode>(operand))
      nodes.insert(node);
  };
  SmallVector<std::pair<unsigned, MDNode *>> attached;
  auto addAttached = [&](auto &owner) {
    attached.clear();
    owner.getAllMetadata(attached);
    for_each(make_second_range(attached), add);
  };
  for (NamedMDNode &list : piece.named_metadata())
    for_each(list.operands(), add);
  for_each(piece.global_objects(), addAttached);
  for (Function &function : piece)
    for (Instruction &instruction : instructions(function)) {
      addAttached(instruction);
      for (DbgRecord &record : instruction.getDbgRecordRange()) {
        add(record.getDebugLoc().getAsMDNode());
        if (auto *label = dyn_cast<DbgLabelRecord>(&record))
          add(label->getRawLabel());
        else
          add(cast<DbgVariableRecord>(record).getRawVariable());
      }
    }
  for (size_t next = 0; next < nodes.size(); ++next)
    for_each(nodes[next]->operands(), add);
  return nodes.takeVector();
}

bool mayNamePlace(StringRef name) { return name.contains(" at "); }

class Hider {
public:
  Hider(LLVMContext &context, const Renaming &renaming) : context(context), renaming(renaming) {}

  Expected<Placeholders> run(Module &piece, uint32_t firstLine, function_ref<void()> write) {
    std::vector<MDNode *> nodes = findNodes(piece);
    for (MDNode *node : nodes)
      findLines(*node);
    // These keep their real lines, which must not be taken for placeholders.
    bool hasOtherLines = any_of(
        nodes, [](MDNode *node) { return isa<DIModule, DICommonBlock, DIObjCProperty>(node); });
    DenseSet<std::pair<const DIFile *, uint32_t>> distinct;
    bool needsWideLines = false;
    for (const Field &field : fields) {
      distinct.insert({field.file, field.real});
      needsWideLines |= field.real > UINT16_MAX;
    }
    // The lines in names come last, and are text.
    needsWideLines |= distinct.size() > UINT16_MAX - firstNarrowLine;
    found.firstLine = firstLine == firstNarrowLine && (hasOtherLines || needsWideLines)
                          ? lineRanges * linesOfRange
                          : firstLine;
    for (const Field &field : fields)
      *field.place = placeholderFor(field.file, field.real);
    for (MDNode *node : nodes)
      if (auto *file = dyn_cast<DIFile>(node))
        hideChecksum(*file);
      else if (isa<DINode>(node))
        hideNames(*node);
    write();
    restore();
    if (found.lines.size() > linesOfRange)
      return failure("the code of one kernel has more than " + Twine(linesOfRange) + " lines");
    return std::move(found);
  }

private:
  struct Field {
    unsigned *place;
    unsigned real;
    const DIFile *file;
  };
  struct Name {
    MDNode *node;
    unsigned operand;
    Metadata *real;
  };

  void findLines(MDNode &node) {
    auto add = [&](unsigned &line, const DIFile *file) {
      if (line != 0)
        fields.push_back({&line, line, file});
    };
    if (auto *location = dyn_cast<DILocation>(&node)) {
      add(ProtectedFields::word(node), location->getFile());
    } else if (auto *type = dyn_cast<DIType>(&node)) {
      add(lineOf(*type), type->getFile());
    } else if (auto *variable = dyn_cast<DIVariable>(&node)) {
      add(lineOf(*variable), variable->getFile());
    } else if (auto *function = dyn_cast<DISubprogram>(&node)) {
      add(lineOf(*function), function->getFile());
      add(scopeLineOf(*function), function->getFile());
    } else if (auto *block = dyn_cast<DILexicalBlock>(&node)) {
      add(ProtectedFields::word(node), block->getFile());
    } else if (auto *label = dyn_cast<DILabel>(&node)) {
      add(ProtectedFields::word(node), label->getFile());
    } else if (auto *import = dyn_cast<DIImportedEntity>(&node)) {
      add(ProtectedFields::word(node), import->getFile());
    }
  }

  /// Lines of different files move apart, so they get different placeholders.
  uint32_t placeholderFor(const DIFile *file, uint32_t line) {
    auto [entry, isNew] = numbers.try_emplace({file, line}, found.firstLine + found.lines.size());
    if (isNew)
      found.lines.push_back(line);
    return entry->second;
  }

  void hideNames(MDNode &node) {
    for (auto [operand, value] : enumerate(node.operands())) {
      auto *name = dyn_cast_or_null<MDString>(value.get());
      if (!name || !(mayNamePlace(name->getString()) ||
                     (!renaming.from.empty() && name->getString().contains(renaming.from))))
        continue;
      std::string text = renaming.apply(name->getString());
      if (mayNamePlace(text)) {
        text = changeLinesIn(text, [&](uint32_t line) { return placeholderFor(nullptr, line); });
        found.nameHashes.push_back(xxh3_64bits(text));
      }
      names.push_back({&node, unsigned(operand), name});
      ProtectedFields::set(node, operand, MDString::get(context, text));
    }
  }

  void hideChecksum(DIFile &file) {
    Checksum &checksum = checksumOf(file);
    if (!checksum || checksum->Kind != DIFile::CSK_MD5)
      return;
    MDString *real = checksum->Value;
    std::string path =
        (Twine(found.firstLine) + file.getDirectory() + "/" + file.getFilename()).str();
    std::string placeholder(MD5::hash(arrayRefFromStringRef(path)).digest());
    found.checksums.push_back({placeholder, real->getString().str()});
    checksum->Value = MDString::get(context, placeholder);
    for (auto [operand, value] : enumerate(file.operands()))
      if (value.get() == real) {
        names.push_back({&file, unsigned(operand), real});
        ProtectedFields::set(file, operand, checksum->Value);
      }
  }

  void restore() {
    for (const Field &field : fields)
      *field.place = field.real;
    for (const Name &name : names) {
      ProtectedFields::set(*name.node, name.operand, name.real);
      if (auto *file = dyn_cast<DIFile>(name.node))
        checksumOf(*file)->Value = cast<MDString>(name.real);
    }
  }

  LLVMContext &context;
  const Renaming &renaming;
  std::vector<Field> fields;
  std::vector<Name> names;
  DenseMap<std::pair<const DIFile *, uint32_t>, uint32_t> numbers;
  Placeholders found;
};

} // namespace

Expected<Placeholders> withLinesHidden(Module &piece, uint32_t firstLine, const Renaming &renaming,
                                       function_ref<void()> write) {
  if (firstLine != 0 && piece.getNamedMetadata("llvm.dbg.cu"))
    return Hider(piece.getContext(), renaming).run(piece, firstLine, write);
  write();
  return Placeholders();
}

} // namespace offlink::device
