#include "device/verify/AddressSites.h"

#include "common/abi/Amdgpu.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr uint32_t wordBytes = 4;
/// How a scalar instruction names a source that is not a register.
constexpr uint32_t literalSource = 0xff, zeroSource = 0x80, minusOneSource = 0xc1;
constexpr uint32_t addOpcode = 0, addWithCarryOpcode = 4;
/// Waits and a sign extension may stand between the instructions of a site.
constexpr unsigned mostFillers = 4;

bool isScalarUnary(uint32_t word) { return word >> 23 == 0x17d; }
bool isScalarControl(uint32_t word) { return word >> 23 == 0x17f; }
uint32_t destinationOf(uint32_t word) { return word >> 16 & 0x7f; }

/// Its opcode is 0x1c on gfx8 and gfx9, 0x1f on gfx10 and 0x47 since.
bool mayReadPc(uint32_t word) {
  uint32_t rest = word & 0xffff;
  return isScalarUnary(word) && (rest == 0x1c00 || rest == 0x1f00 || rest == 0x4700);
}

class SiteMatcher {
public:
  SiteMatcher(StringRef bytes, uint32_t start) : bytes(bytes), start(start), next(start) {}

  std::optional<Site> match(uint64_t functionAddress) {
    uint32_t pair = destinationOf(take());
    Site site{.start = start};
    std::optional<uint32_t> low = takeAdd(addOpcode, pair, site.lowAdd);
    std::optional<uint32_t> high =
        low ? takeAdd(addWithCarryOpcode, pair + 1, site.highAdd) : std::nullopt;
    if (!high || next > bytes.size())
      return std::nullopt;
    site.target = functionAddress + start + wordBytes + Make_64(*high, *low);
    return site;
  }

  SmallVector<uint32_t, 2> literals;

private:
  uint32_t take() {
    next += wordBytes;
    return next <= bytes.size() ? support::endian::read32le(bytes.data() + next - wordBytes) : 0;
  }

  /// Matches "reg = reg + constant", and returns the constant.
  std::optional<uint32_t> takeAdd(uint32_t opcode, uint32_t reg, uint32_t &offset) {
    uint32_t word = take();
    for (unsigned i = 0; i < mostFillers && (isScalarControl(word) || isScalarUnary(word)); ++i)
      word = take();
    offset = next - wordBytes;
    if ((word & 0xffff00ff) != (0x80000000 | opcode << 23 | reg << 16 | reg))
      return std::nullopt;
    uint32_t source = word >> 8 & 0xff;
    if (source == zeroSource || source == minusOneSource)
      return source == zeroSource ? 0 : UINT32_MAX;
    if (source != literalSource)
      return std::nullopt;
    literals.push_back(next);
    return take();
  }

  StringRef bytes;
  uint32_t start, next;
};

void maskSites(const Function &function, FunctionCode &code) {
  StringRef bytes = function.bytes;
  for (size_t offset = 0; offset + wordBytes <= bytes.size(); offset += wordBytes) {
    if (!mayReadPc(support::endian::read32le(bytes.data() + offset)))
      continue;
    SiteMatcher matcher(bytes, offset);
    if (std::optional<Site> site = matcher.match(function.range.begin)) {
      code.sites.push_back(*site);
      for (uint32_t literal : matcher.literals)
        support::endian::write32le(code.bytes.data() + literal, 0);
      offset = site->highAdd;
    }
  }
}

} // namespace

std::vector<FunctionCode> findAddressSites(const Image &image) {
  std::vector<FunctionCode> all;
  all.reserve(image.functions.size());
  for (const Function &function : image.functions) {
    FunctionCode code{.bytes = function.bytes.str(), .waveSize = image.waveSize};
    if (function.kernel != none) {
      const Kernel &kernel = image.kernels[function.kernel];
      code.isKernel = true;
      code.waveSize = kernel.waveSize();
      if (kernel.descriptor.kernarg_preload & amdhsa::KERNARG_PRELOAD_SPEC_LENGTH)
        code.secondEntry = amdgpu::preloadHeaderBytes;
    }
    code.stackScale = image.hasWaveStack ? code.waveSize : 1;
    maskSites(function, code);
    all.push_back(std::move(code));
  }
  return all;
}

} // namespace offlink::device::verify
