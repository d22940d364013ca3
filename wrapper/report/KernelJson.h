// What an image states of a kernel, as the fields of a JSON object.
#pragma once

#include "common/format/ImageDescription.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/StringSaver.h"

namespace offlink::wrapper {

/// Of reports and baselines. It rises when a field is removed or changes its meaning.
constexpr unsigned jsonFormatVersion = 1;

/// Adds to an open object. What the image does not state is null.
void writeKernelFields(llvm::json::OStream &json, const KernelDescription &kernel);
/// The same without the readable name, which is long and follows from the symbol.
void writeBriefKernelFields(llvm::json::OStream &json, const KernelDescription &kernel);
/// The reverse, which reports a fault to `path`. The result points into `words`.
std::optional<KernelDescription> readKernelFields(const llvm::json::Value &object,
                                                  llvm::json::Path path,
                                                  llvm::UniqueStringSaver &words);

} // namespace offlink::wrapper
