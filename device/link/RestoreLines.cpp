// Placeholders stand in three sections. In .debug_info each is wide enough for its real line, and
// is overwritten. The line tables hold differences, and the names text, so those are written anew.
// The object is LLVM's own, and has 32-bit DWARF.

#include "device/link/RestoreLines.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h"
#include "llvm/DebugInfo/DWARF/DWARFFormValue.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offlink::device {
namespace {

using namespace dwarf;

constexpr uint8_t addressBytes = 8;

StringRef textOf(ArrayRef<char> bytes) { return {bytes.data(), bytes.size()}; }
DataExtractor readerOf(ArrayRef<char> bytes) { return release::littleEndianReader(textOf(bytes)); }

/// Whether the 32-bit lengths of a section's units add up to its size.
bool holdsWholeUnits(ArrayRef<char> section) {
  uint64_t offset = 0;
  while (offset + sizeof(uint32_t) <= section.size())
    offset += sizeof(uint32_t) + support::endian::read32le(&section[offset]);
  return offset == section.size();
}

/// A section that is being written anew, with where each part of the old one has gone.
class NewSection {
public:
  /// What is written next stood at this offset.
  void resumeAt(uint64_t oldOffset) {
    if (parts.empty() || parts.back().second - parts.back().first != bytes.size() - oldOffset)
      parts.emplace_back(oldOffset, bytes.size());
  }

  void replace(ElfEditor &object, StringRef name) const {
    object.replaceSection(name, bytes, [&](uint64_t offset) {
      auto part =
          std::prev(partition_point(parts, [&](auto each) { return each.first <= offset; }));
      return offset - part->first + part->second;
    });
  }

  std::string bytes;

private:
  std::vector<std::pair<uint64_t, uint64_t>> parts = {{0, 0}};
};

Error restoreAttributes(ElfEditor &object, ArrayRef<Placeholders> placeholders) {
  MutableArrayRef<char> entries = object.section(".debug_info");
  DataExtractor data = readerOf(entries);
  // All units of an object share one table.
  DWARFAbbreviationDeclarationSet abbreviations;
  uint64_t offset = 0;
  if (!entries.empty())
    if (Error error = abbreviations.extract(readerOf(object.section(".debug_abbrev")), &offset))
      return error;
  for (offset = 0; offset < entries.size();) {
    uint64_t end = data.getU32(&offset);
    end += offset;
    FormParams format = {data.getU16(&offset), addressBytes, DWARF32};
    // The place of the abbreviations, the size of an address and, from version 5 on, the unit's
    // type.
    offset += format.Version >= 5 ? 6 : 5;
    while (offset < end) {
      uint64_t code = data.getULEB128(&offset);
      if (code == 0)
        continue;
      const DWARFAbbreviationDeclaration *entry = abbreviations.getAbbreviationDeclaration(code);
      if (!entry)
        return failure("its DWARF has an entry of no known kind");
      for (const auto &attribute : entry->attributes()) {
        char *value = entries.data() + offset;
        bool isLine = attribute.Attr == DW_AT_decl_line || attribute.Attr == DW_AT_call_line;
        using namespace support::endian;
        if (isLine && attribute.Form == DW_FORM_data2)
          write16le(value, realLineOf(placeholders, read16le(value)));
        else if (isLine && attribute.Form == DW_FORM_data4)
          write32le(value, realLineOf(placeholders, read32le(value)));
        if ((isLine &&
             !is_contained({DW_FORM_data1, DW_FORM_data2, DW_FORM_data4}, attribute.Form)) ||
            !DWARFFormValue::skipValue(attribute.Form, data, &offset, format))
          return failure("its DWARF has an attribute of an unexpected form");
      }
    }
  }
  return Error::success();
}

class LineTableWriter {
public:
  LineTableWriter(ArrayRef<char> old, ArrayRef<Placeholders> placeholders)
      : data(readerOf(old)), placeholders(placeholders) {}

  NewSection run() && {
    while (offset < data.size()) {
      size_t start = out.bytes.size();
      uint64_t end = copyHeader();
      while (offset < end)
        convertInstruction();
      support::endian::write32le(&out.bytes[start], out.bytes.size() - start - sizeof(uint32_t));
    }
    return std::move(out);
  }

private:
  void copyFrom(uint64_t start) {
    out.resumeAt(start);
    out.bytes += data.getData().slice(start, offset);
  }

  /// Returns the end of the table.
  uint64_t copyHeader() {
    uint64_t start = offset, end = data.getU32(&offset);
    end += offset;
    uint16_t version = data.getU16(&offset);
    offset += version >= 5 ? 2 : 0;
    uint64_t program = data.getU32(&offset);
    program += offset;
    offset += version >= 4 ? 3 : 2;
    lineBase = static_cast<int>(data.getSigned(&offset, 1));
    lineRange = data.getU8(&offset);
    firstSpecial = data.getU8(&offset);
    operandCounts = data.getBytes(&offset, firstSpecial - 1);
    offset = program;
    size_t header = out.bytes.size();
    copyFrom(start);
    for (const Placeholders &piece : placeholders)
      for (const Placeholders::Checksum &checksum : piece.checksums)
        if (size_t at = out.bytes.find(fromHex(checksum.placeholder), header);
            at != std::string::npos)
          copy(fromHex(checksum.real), out.bytes.begin() + static_cast<ptrdiff_t>(at));
    return end;
  }

  void convertInstruction() {
    uint64_t start = offset;
    uint8_t opcode = data.getU8(&offset);
    if (opcode >= firstSpecial) {
      oldLine += lineBase + (opcode - firstSpecial) % lineRange;
      return addRow((opcode - firstSpecial) / lineRange);
    }
    switch (opcode) {
    case DW_LNS_copy:
      return addRow(0);
    case DW_LNS_advance_line:
      oldLine += data.getSLEB128(&offset);
      return;
    case DW_LNS_extended_op: {
      uint64_t length = data.getULEB128(&offset);
      if (data.getData()[offset] == DW_LNE_end_sequence)
        oldLine = newLine = 1;
      offset += length;
      break;
    }
    case DW_LNS_fixed_advance_pc:
      offset += sizeof(uint16_t);
      break;
    default:
      for (char left = operandCounts[opcode - 1]; left > 0; --left)
        data.getULEB128(&offset);
    }
    copyFrom(start);
  }

  void addRow(int addressSteps) {
    raw_string_ostream stream(out.bytes);
    int64_t line = realLineOf(placeholders, oldLine);
    int64_t step = line - std::exchange(newLine, line);
    auto special = [&] {
      return firstSpecial + (step - lineBase) + int64_t{addressSteps} * lineRange;
    };
    if (step < lineBase || step >= lineBase + lineRange || special() > UINT8_MAX) {
      stream << char(DW_LNS_advance_line);
      encodeSLEB128(std::exchange(step, 0), stream);
    }
    if (special() > UINT8_MAX) {
      stream << char(DW_LNS_advance_pc);
      encodeULEB128(std::exchange(addressSteps, 0), stream);
    }
    stream << static_cast<char>(special());
  }

  DataExtractor data;
  ArrayRef<Placeholders> placeholders;
  uint64_t offset = 0;
  NewSection out;
  // From the header.
  int lineBase = 0, lineRange = 0, firstSpecial = 0;
  StringRef operandCounts;
  int64_t oldLine = 1, newLine = 1;
};

void restoreStrings(ElfEditor &object, ArrayRef<Placeholders> placeholders,
                    const Renaming &restoreNames) {
  StringRef old = textOf(object.section(".debug_str"));
  DenseSet<uint64_t> hiddenNames;
  for (const Placeholders &piece : placeholders)
    hiddenNames.insert(piece.nameHashes.begin(), piece.nameHashes.end());
  bool namesKernel = !restoreNames.from.empty() && old.contains(restoreNames.from);
  if (old.empty() || (hiddenNames.empty() && !namesKernel))
    return;
  NewSection out;
  for (StringRef text : split(old.drop_back(), '\0')) {
    out.resumeAt(text.data() - old.data());
    std::string name = restoreNames.apply(text);
    if (hiddenNames.contains(xxh3_64bits(text)))
      name = changeLinesIn(name, [&](uint32_t line) { return realLineOf(placeholders, line); });
    out.bytes += name + '\0';
  }
  out.replace(object, ".debug_str");
}

} // namespace

Error restoreLines(ElfEditor &object, ArrayRef<Placeholders> placeholders,
                   const Renaming &restoreNames) {
  if (placeholders.empty())
    return Error::success();
  if (!holdsWholeUnits(object.section(".debug_line")) ||
      !holdsWholeUnits(object.section(".debug_info")))
    return failure("its DWARF has a unit of an unexpected format");
  if (ArrayRef<char> tables = object.section(".debug_line"); !tables.empty())
    LineTableWriter(tables, placeholders).run().replace(object, ".debug_line");
  restoreStrings(object, placeholders, restoreNames);
  return restoreAttributes(object, placeholders);
}

} // namespace offlink::device
