#pragma once

#include <string>

#include <unistd.h>

#include "common/result.hpp"

namespace streamhub::tools {

/// Buffered stdout. Append whole lines to `buffer()`, `commit()` after each, and `flush()` when idle and at the end.
/// One thread at a time. SIGPIPE must be ignored.
class Output {
 public:
  explicit Output(int descriptor = STDOUT_FILENO) : descriptor_(descriptor) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// Writes what is left. Call `flush` first to learn how that went.
  ~Output();

  std::string& buffer() { return buffer_; }

  /// Writes if the buffer has grown large.
  Result<> commit();

  /// Once a write has failed, every later `commit` and `flush` gives the same error, so a hook may ignore it.
  Result<> flush();

  /// Whether the reader has gone, as `head` does. That is no error: further output is discarded.
  [[nodiscard]] bool closed() const { return closed_; }

 private:
  int descriptor_;
  std::string buffer_;
  bool closed_ = false;
  Result<> state_;
};

}  // namespace streamhub::tools
