// A client of the jobserver that make and ninja use to bound a whole build's parallelism.
#pragma once

#include <memory>
#include <optional>

namespace offlink::device {

/// A process owns one job slot from birth, and reads a token from a pipe for each further one.
class Jobserver {
public:
  /// Returns null unless MAKEFLAGS names a jobserver that this process can reach.
  static std::unique_ptr<Jobserver> connect();

  explicit Jobserver(int pipe) : pipe(pipe) {}
  Jobserver(const Jobserver &) = delete;
  Jobserver &operator=(const Jobserver &) = delete;
  ~Jobserver();

  /// Becomes readable when a token may be free.
  int descriptor() const { return pipe; }
  std::optional<char> tryAcquire() const;
  void release(char token) const;

private:
  int pipe;
};

} // namespace offlink::device
