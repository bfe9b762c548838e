// A frame is its size in four big-endian bytes, then that many bytes.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "common/result.hpp"

namespace streamhub::net {

constexpr std::size_t frame_header_size = 4;

/// Appends a frame's header. The caller appends the body, for which there is capacity.
void begin_frame(std::string& out, std::size_t body_size);

/// Appends a frame's header, and room for its body, which the caller fills in.
char* append_frame(std::string& out, std::size_t body_size);

/// Cuts a stream into frames. It copies only a frame that spans reads, and holds no more memory than has arrived,
/// whatever a header claims.
class FrameReader {
 public:
  /// Takes the next frame off the front of `bytes`; nothing once they are used up. The frame is valid until the next
  /// call. One that is over the limit is refused at its header, and the stream is then of no more use.
  Result<std::optional<std::string_view>> next(std::string_view& bytes, std::size_t size_limit);

  /// How much of an unfinished frame it holds.
  [[nodiscard]] std::size_t held() const { return partial_.size(); }

 private:
  std::string partial_;
  bool complete_ = false;
};

}  // namespace streamhub::net
