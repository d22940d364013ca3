#include "runtime-stubs/interpreter/SourceMap.h"

#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace offlink::stubs {

struct SourceMap::Reader {
  std::unique_ptr<object::ObjectFile> object;
  symbolize::LLVMSymbolizer symbolizer;
  std::map<uint64_t, Symbol> symbols;
};

SourceMap::SourceMap(std::string file, uint64_t base) : file(std::move(file)), base(base) {}

SourceMap::~SourceMap() = default;

SourceMap::Reader &SourceMap::reader() const {
  if (opened)
    return *opened;
  opened = std::make_unique<Reader>();
  if (errorToBool(
          object::ObjectFile::createELFObjectFile({file, "image"}).moveInto(opened->object)))
    return *opened;
  for (object::ELFSymbolRef symbol : opened->object->symbols()) {
    auto name = expectedToOptional(symbol.getName());
    auto value = expectedToOptional(symbol.getValue());
    if (name && value && *value &&
        is_contained({ELF::STT_FUNC, ELF::STT_OBJECT}, symbol.getELFType()))
      opened->symbols.try_emplace(base + *value,
                                  Symbol{name->str(), {base + *value, symbol.getSize()}});
  }
  return *opened;
}

std::vector<SourceMap::Frame> SourceMap::framesAt(uint64_t address) const {
  std::vector<Frame> frames;
  if (!reader().object)
    return frames;
  auto found = expectedToOptional(reader().symbolizer.symbolizeInlinedCode(
      *reader().object, {address - base, object::SectionedAddress::UndefSection}));
  for (unsigned i = 0; found && i < found->getNumberOfFrames(); ++i)
    if (const DILineInfo &frame = found->getFrame(i); frame.FileName != DILineInfo::BadString)
      frames.push_back({frame.FunctionName, frame.FileName, frame.Line, frame.Column});
  return frames;
}

std::optional<SourceMap::Symbol> SourceMap::symbolAt(uint64_t address) const {
  auto next = reader().symbols.upper_bound(address);
  if (next == reader().symbols.begin())
    return std::nullopt;
  return std::prev(next)->second;
}

} // namespace offlink::stubs
