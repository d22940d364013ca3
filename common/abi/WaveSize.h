// How AMDGPU bitcode says whether its waves have 32 lanes or 64.
#pragma once

#include "common/abi/Processor.h"

#include "llvm/ADT/StringExtras.h"

namespace offlink {

/// Followed by the size, this is a target feature.
constexpr llvm::StringLiteral waveSizeFeature = "wavefrontsize";
/// The constant from which the ROCm device libraries learn the size.
constexpr llvm::StringLiteral waveSizeControl = "__oclc_wavefrontsize64";

/// Such a processor's default is 32. All others have 64.
inline bool hasTwoWaveSizes(llvm::StringRef processor) { return generationOf(processor) >= 10; }

/// The size that a comma-separated list of features turns on, or 0.
inline unsigned waveSizeIn(llvm::StringRef features) {
  unsigned size = 0;
  for (llvm::StringRef feature : llvm::split(features, ','))
    if (feature.consume_front("+") && feature.consume_front(waveSizeFeature))
      size = feature == "32" ? 32 : 64;
  return size;
}

/// The same list, with this size in place of any other.
inline std::string withWaveSize(llvm::StringRef features, unsigned size) {
  std::string result;
  for (llvm::StringRef feature : llvm::split(features, ','))
    if (!feature.empty() && !feature.drop_front().starts_with(waveSizeFeature))
      result += feature.str() + ",";
  return result + "+" + waveSizeFeature.str() + std::to_string(size);
}

} // namespace offlink
