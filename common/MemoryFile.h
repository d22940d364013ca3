// A file in memory that child processes inherit. Nothing is left behind, however they end.
#pragma once

#include "llvm/Support/MemoryBuffer.h"

#include <sys/mman.h>
#include <unistd.h>

namespace offlink {

class MemoryFile {
public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor); }

  std::string read() const {
    auto contents = llvm::MemoryBuffer::getFile(path());
    return contents ? (*contents)->getBuffer().str() : "";
  }

private:
  int descriptor = memfd_create("offlink", 0);
};

} // namespace offlink
