// The parts that the reports and the tools print alike: names, tables and a kernel's figures.
#pragma once

#include "common/format/ImageDescription.h"

#include "llvm/Support/JSON.h"

#include <chrono>

namespace offlink::wrapper {

/// Escapes what a terminal would obey, and bytes that are not UTF-8.
std::string printable(llvm::StringRef text);
/// JSON must be UTF-8, which file names and symbols need not be.
llvm::json::Value jsonText(llvm::StringRef text);
llvm::json::Value jsonTextOrNull(llvm::StringRef text);
/// "1 kernel", "2 kernels".
std::string countOf(size_t count, llvm::StringRef noun);

/// "4 of 8 (LDS)".
std::string formatOccupancy(const Occupancy &occupancy);
/// Whether it has AGPRs that its count of VGPRs includes.
bool includesAgprs(const KernelDescription &kernel);
/// "128 VGPRs, including 64 AGPRs; 30 SGPRs".
std::string formatRegisters(const KernelDescription &kernel);
/// VGPR spills, then SGPR spills: "0/12".
std::string formatSpills(const Resources &resources);
/// With a "+" if the stack can grow.
std::string formatScratch(const Resources &resources);

std::string formatTime(std::chrono::microseconds time);

enum class Names : uint8_t { Short, Full, Symbols };

/// One line for each kernel, under a line of headings. Columns that no kernel fills are left out.
void printKernelTable(llvm::raw_ostream &out, llvm::ArrayRef<KernelDescription> kernels,
                      Names names);

} // namespace offlink::wrapper
