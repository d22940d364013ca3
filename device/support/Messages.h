// Small parts that the device link's messages share.
#pragma once

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Error.h"

namespace offlink::device {

inline llvm::Error failure(const llvm::Twine &message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

/// The symbol as the user wrote it.
inline std::string readable(llvm::StringRef symbol) { return llvm::demangle(symbol); }

inline void addFailure(llvm::Error &all, const llvm::Twine &message) {
  all = llvm::joinErrors(std::move(all), failure(message));
}

} // namespace offlink::device
