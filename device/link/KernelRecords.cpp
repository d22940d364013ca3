#include "device/link/KernelRecords.h"

#include "common/Errors.h"
#include "common/abi/Amdgpu.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace llvm::amdhsa;

namespace offlink::device {
namespace {

/// Work-group IDs and information, and the scratch offset, arrive after the user SGPRs.
constexpr uint32_t mostSystemSgprs = 5;

/// A descriptor stores a count as its number of granules, less one.
uint32_t encode(uint32_t count, uint32_t granule) {
  return divideCeil(std::max(count, 1U), granule) - 1;
}

bool isWave32(const kernel_descriptor_t &descriptor) {
  return descriptor.kernel_code_properties & KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32;
}

uint32_t vectorBlock(const Processor &processor, const kernel_descriptor_t &descriptor) {
  return processor.vectorBlock(isWave32(descriptor));
}

uint32_t vectorBlocks(const kernel_descriptor_t &descriptor) {
  return AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                         COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT);
}

uint32_t scalarBlocks(const kernel_descriptor_t &descriptor) {
  return AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                         COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT);
}

uint32_t numberAt(msgpack::MapDocNode metadata, StringRef key) {
  auto found = metadata.find(key);
  return found != metadata.end() && found->second.getKind() == msgpack::Type::UInt
             ? found->second.getUInt()
             : 0;
}

/// The hardware writes a kernel's inputs to registers whether or not its code reads them.
RegisterCounts inputRegisters(const Processor &processor, const kernel_descriptor_t &descriptor) {
  uint32_t resources = descriptor.compute_pgm_rsrc2;
  uint32_t dimensions = AMDHSA_BITS_GET(resources, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) + 1;

  return {.vgprs = processor.hasUnifiedRegisters() ? 1 : dimensions,
          .sgprs = amdgpu::userSgprCount(resources) + mostSystemSgprs};
}

void writeRegisters(RegisterCounts counts, const Processor &processor,
                    kernel_descriptor_t &descriptor, msgpack::MapDocNode metadata) {
  counts.include(inputRegisters(processor, descriptor));
  uint32_t vector = processor.vectorRegisters(counts),
           scalar = counts.sgprs + processor.reservedSgprs();
  // The back end asks for more blocks than it uses to enforce amdgpu-waves-per-eu. Those stay.
  auto blocks = [&](uint32_t count, uint32_t granule, uint32_t oldBlocks, StringRef key) {
    bool padded = oldBlocks > encode(numberAt(metadata, key), granule);
    return std::max(encode(count, granule), padded ? oldBlocks : 0);
  };
  uint32_t newVectorBlocks = blocks(vector, vectorBlock(processor, descriptor),
                                    vectorBlocks(descriptor), amdgpu::key::vgprs);
  uint32_t newScalarBlocks =
      processor.countsSgprs()
          ? blocks(scalar, scalarBlock, scalarBlocks(descriptor), amdgpu::key::sgprs)
          : 0;
  AMDHSA_BITS_SET(descriptor.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT,
                  newVectorBlocks);
  AMDHSA_BITS_SET(descriptor.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT,
                  newScalarBlocks);
  if (processor.hasUnifiedRegisters()) {
    AMDHSA_BITS_SET(descriptor.compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET,
                    encode(counts.vgprs, accumulationBlock));
  }
  metadata[amdgpu::key::vgprs] = vector;
  metadata[amdgpu::key::sgprs] = scalar;
  if (metadata.find(amdgpu::key::agprs) != metadata.end())
    metadata[amdgpu::key::agprs] = counts.agprs;
}

void writeStack(const Budget &budget, kernel_descriptor_t &descriptor,
                msgpack::MapDocNode metadata) {
  // Before code object 5 there is no flag for a dynamic stack, only a generous fixed size.
  bool hasDynamicFlag = metadata.find(amdgpu::key::dynamicStack) != metadata.end();
  uint64_t stack = budget.stackBytes;
  if (budget.reachesNative || (budget.dynamicStack && !hasDynamicFlag))
    stack = std::max<uint64_t>(stack, descriptor.private_segment_fixed_size);
  descriptor.private_segment_fixed_size = stack;
  if (hasDynamicFlag) {
    AMDHSA_BITS_SET(descriptor.kernel_code_properties, KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK,
                    budget.dynamicStack);
    metadata[amdgpu::key::dynamicStack] = budget.dynamicStack;
  }
  metadata[amdgpu::key::scratchBytes] = stack;
  // Before gfx940 and gfx11 this also delivers the wave's offset into the scratch memory. That is
  // the last of the input SGPRs, and the back end always leaves room for it, so no input moves.
  // Without a stack, the code that adds it to the scratch address has no effect.
  bool hasStack = stack || budget.dynamicStack;
  AMDHSA_BITS_SET(descriptor.compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT, hasStack);
}

/// Lists are concatenated. Of two target IDs, the longer sets more features.
int mergeNodes(msgpack::DocNode *into, msgpack::DocNode from, msgpack::DocNode key) {
  if (into->getKind() != from.getKind())
    return -1;
  if (into->isArray())
    return key.isString() && key.getString() == amdgpu::key::version ? 0 : into->getArray().size();
  if (into->isString() && from.getString().size() > into->getString().size())
    *into = from;
  return 0;
}

} // namespace

Expected<std::vector<msgpack::MapDocNode>> MergedMetadata::add(StringRef document,
                                                               const Renaming &restoreNames) {
  auto kernels = [&]() -> msgpack::DocNode & {
    return merged.getRoot().getMap(/*Convert=*/true)[amdgpu::key::kernels];
  };
  size_t known = kernels().getArray(/*Convert=*/true).size();
  // The merged document points into those that it has read.
  documents.push_back(std::make_unique<std::string>(document));
  if (!merged.readFromBlob(*documents.back(), /*Multi=*/false, mergeNodes))
    return failure("its metadata is damaged");

  std::vector<msgpack::MapDocNode> added;
  for (msgpack::DocNode &kernel : drop_begin(kernels().getArray(), known)) {
    for (StringRef key : {amdgpu::key::name, amdgpu::key::descriptor}) {
      if (!kernel.isMap() || !kernel.getMap()[key].isString())
        return failure("its metadata lists a kernel without a name");
      msgpack::DocNode &name = kernel.getMap()[key];
      name = merged.getNode(restoreNames.apply(name.getString()), /*Copy=*/true);
    }
    added.push_back(kernel.getMap());
  }
  return added;
}

void MergedMetadata::addPrintfFormats(ArrayRef<std::string> formats) {
  for (StringRef format : formats)
    merged.getRoot().getMap(true)[amdgpu::key::printfFormats].getArray(true).push_back(
        merged.getNode(format, /*Copy=*/true));
}

std::string MergedMetadata::write() {
  msgpack::MapDocNode &root = merged.getRoot().getMap(true);
  if (auto formats = root.find(amdgpu::key::printfFormats); formats != root.end()) {
    SetVector<StringRef> distinct;
    for (msgpack::DocNode &format : formats->second.getArray(true))
      if (format.isString())
        distinct.insert(format.getString());
    formats->second = merged.getArrayNode();
    for (StringRef format : distinct)
      formats->second.getArray().push_back(merged.getNode(format));
  }
  std::string blob;
  merged.writeToBlob(blob);
  return blob;
}

bool missesDynamicStack(const Budget &budget, msgpack::MapDocNode metadata) {
  auto flag = metadata.find(amdgpu::key::dynamicStack);
  return budget.dynamicStack && flag != metadata.end() && !flag->second.getBool();
}

void writeBudget(const Budget &budget, const Processor &processor, kernel_descriptor_t &descriptor,
                 msgpack::MapDocNode metadata) {
  writeRegisters(budget.registers, processor, descriptor, metadata);
  writeStack(budget, descriptor, metadata);
}

std::optional<uint32_t> limitWorkGroup(const Processor &processor,
                                       const kernel_descriptor_t &descriptor,
                                       msgpack::MapDocNode metadata) {
  uint32_t fitting =
      mostWorkItems(processor, isWave32(descriptor) ? 32 : 64, descriptor.compute_pgm_rsrc1);
  if (numberAt(metadata, amdgpu::key::maxWorkGroupSize) <= fitting || !fitting)
    return std::nullopt;
  // Such a kernel can be launched with no other size.
  if (metadata.find(amdgpu::key::requiredWorkGroupSize) != metadata.end())
    return std::nullopt;
  metadata[amdgpu::key::maxWorkGroupSize] = fitting;
  return fitting;
}

Resources readResources(msgpack::MapDocNode metadata) {
  auto dynamic = metadata.find(amdgpu::key::dynamicStack);
  return {.vgprs = numberAt(metadata, amdgpu::key::vgprs),
          .agprs = numberAt(metadata, amdgpu::key::agprs),
          .sgprs = numberAt(metadata, amdgpu::key::sgprs),
          .scratchBytes = numberAt(metadata, amdgpu::key::scratchBytes),
          .dynamicStack = dynamic != metadata.end() && dynamic->second.getBool()};
}

} // namespace offlink::device
