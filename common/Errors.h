// Makes and joins the errors that offlink reports.
#pragma once

#include "llvm/Support/Error.h"

namespace offlink {

inline llvm::Error failure(const llvm::Twine &message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

/// "'PATH': MESSAGE".
inline llvm::Error fileFailure(const llvm::Twine &path, const llvm::Twine &message) {
  return llvm::createFileError(path, failure(message));
}

/// For steps that go on after an error, so that the user sees all errors at once.
inline void addError(llvm::Error &all, llvm::Error error) {
  all = llvm::joinErrors(std::move(all), std::move(error));
}

inline void addFailure(llvm::Error &all, const llvm::Twine &message) {
  addError(all, failure(message));
}

} // namespace offlink
