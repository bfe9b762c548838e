#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "common/result.hpp"

namespace streamhub::tools {

/// A stream of bytes that is read once, front to back.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Gives what is there, and waits only when nothing is. Zero means the end. `into` must have room for a character.
  virtual Result<std::size_t> read(std::span<char> into) = 0;
};

/// The UTF-8 text in `source`, without a byte-order mark. Gzip is known by its magic number and UTF-16 by its mark;
/// `encoding` is iconv's name for text that has no mark and is not UTF-8. Waits for the first few bytes.
Result<std::unique_ptr<ByteSource>> decode_text(std::unique_ptr<ByteSource> source, const std::string& encoding = {});

}  // namespace streamhub::tools
