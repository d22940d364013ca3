// msgpack::Document would build a tree of every kernel argument, and aborts on a key of the wrong
// type. So the document is read as a stream.
#include "common/format/Metadata.h"

#include "common/Errors.h"
#include "common/abi/Amdgpu.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/BinaryFormat/MsgPackReader.h"

using namespace llvm;

namespace offlink {
namespace {

constexpr std::pair<StringLiteral, uint32_t Resources::*> numberKeys[] = {
    {amdgpu::key::vgprs, &Resources::vgprs},
    {amdgpu::key::agprs, &Resources::agprs},
    {amdgpu::key::sgprs, &Resources::sgprs},
    {".vgpr_spill_count", &Resources::vgprSpills},
    {".sgpr_spill_count", &Resources::sgprSpills},
    {amdgpu::key::scratchBytes, &Resources::scratchBytes},
    {amdgpu::key::ldsBytes, &Resources::ldsBytes},
    {".kernarg_segment_size", &Resources::argumentBytes},
    {".wavefront_size", &Resources::wavefrontSize},
    {amdgpu::key::maxWorkGroupSize, &Resources::maxWorkgroupSize},
};

/// After the first fault it yields only nil, which ends every loop.
class Stream {
public:
  explicit Stream(StringRef document) : reader(document) {}

  bool isDamaged() const { return damaged; }

  msgpack::Object next() {
    msgpack::Object object;
    damaged = damaged || !expectedToOptional(reader.read(object)).value_or(false);
    if (damaged)
      object.Kind = msgpack::Type::Nil;
    return object;
  }

  /// Passes over what `object` contains.
  void skip(const msgpack::Object &object) {
    for (uint64_t left = children(object); left > 0 && !damaged; --left)
      left += children(next());
  }

  void forEachElement(const msgpack::Object &array,
                      function_ref<void(const msgpack::Object &)> visit) {
    damaged |= array.Kind != msgpack::Type::Array;
    for (size_t i = 0; !damaged && i < array.Length; ++i)
      visit(next());
  }

  /// `visit` must read or skip what the value contains.
  void forEachField(const msgpack::Object &map,
                    function_ref<void(StringRef key, const msgpack::Object &)> visit) {
    damaged |= map.Kind != msgpack::Type::Map;
    for (size_t i = 0; !damaged && i < map.Length; ++i) {
      StringRef key = text(next());
      visit(key, next());
    }
  }

  StringRef text(const msgpack::Object &object) {
    damaged |= object.Kind != msgpack::Type::String;
    return damaged ? "" : object.Raw;
  }

  uint32_t number(const msgpack::Object &object) {
    damaged |= object.Kind != msgpack::Type::UInt && object.Kind != msgpack::Type::Int;
    return damaged ? 0 : std::min<uint64_t>(object.UInt, UINT32_MAX);
  }

private:
  static uint64_t children(const msgpack::Object &object) {
    if (object.Kind == msgpack::Type::Map)
      return 2 * object.Length;
    return object.Kind == msgpack::Type::Array ? object.Length : 0;
  }

  msgpack::Reader reader;
  bool damaged = false;
};

KernelMetadata readKernel(Stream &stream, const msgpack::Object &map) {
  KernelMetadata kernel;
  stream.forEachField(map, [&](StringRef key, const msgpack::Object &value) {
    for (const auto &[name, member] : numberKeys)
      if (key == name)
        kernel.resources.*member = stream.number(value);
    if (key == amdgpu::key::descriptor)
      kernel.descriptor = stream.text(value);
    if (key == amdgpu::key::dynamicStack)
      kernel.resources.dynamicStack = value.Kind == msgpack::Type::Boolean && value.Bool;
    if (key != amdgpu::key::requiredWorkGroupSize)
      return stream.skip(value);
    size_t dimension = 0;
    stream.forEachElement(value, [&](const msgpack::Object &size) {
      kernel.requiredSize[dimension++ % kernel.requiredSize.size()] = stream.number(size);
    });
  });
  return kernel;
}

} // namespace

Expected<std::vector<StringRef>> findMetadataNotes(const ElfFile &file,
                                                   const ElfFile::Elf_Shdr &section) {
  // The note iterator's own bounds check can overflow.
  if (Error error = file.getSectionContents(section).takeError())
    return error;
  Error walk = Error::success();
  std::vector<StringRef> documents;
  for (const ElfFile::Elf_Note &note : file.notes(section, walk))
    if (note.getName() == amdgpu::noteOwner && note.getType() == ELF::NT_AMDGPU_METADATA)
      documents.push_back(note.getDescAsStringRef(std::max<size_t>(section.sh_addralign, 4)));
  if (walk)
    return walk;
  return documents;
}

Error readMetadata(StringRef document, Metadata &metadata) {
  Stream stream(document);
  stream.forEachField(stream.next(), [&](StringRef key, const msgpack::Object &value) {
    if (key == amdgpu::key::target)
      metadata.target = stream.text(value);
    else if (key == amdgpu::key::kernels)
      stream.forEachElement(value, [&](const msgpack::Object &kernel) {
        metadata.kernels.push_back(readKernel(stream, kernel));
      });
    else
      stream.skip(value);
  });
  return stream.isDamaged() ? failure("damaged AMDGPU metadata") : Error::success();
}

} // namespace offlink
