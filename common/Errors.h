// Makes and joins the errors that offlink reports.
#pragma once

#include "llvm/Support/Error.h"

namespace offlink {

inline llvm::Error failure(const llvm::Twine &message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

inline void addFailure(llvm::Error &all, const llvm::Twine &message) {
  all = llvm::joinErrors(std::move(all), failure(message));
}

} // namespace offlink
