#include "common/net/framing.hpp"

#include <algorithm>

#include <boost/endian/conversion.hpp>

#include "common/text.hpp"

namespace streamhub::net {
namespace {

/// How many bytes the frame that starts here has, as far as is known yet.
std::size_t known_size(std::string_view start) {
  if (start.size() < frame_header_size) return frame_header_size;
  return frame_header_size + boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(start.data()));
}

}  // namespace

void begin_frame(std::string& out, std::size_t body_size) {
  const std::size_t start = out.size();
  if (const std::size_t end = start + frame_header_size + body_size; end > out.capacity()) out.reserve(end);
  out.resize(start + frame_header_size);
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(&out[start]), static_cast<std::uint32_t>(body_size));
}

char* append_frame(std::string& out, std::size_t body_size) {
  begin_frame(out, body_size);
  out.resize(out.size() + body_size);
  return out.data() + (out.size() - body_size);
}

Result<std::optional<std::string_view>> FrameReader::next(std::string_view& bytes, std::size_t size_limit) {
  if (std::exchange(complete_, false)) std::string().swap(partial_);
  for (;;) {
    const std::string_view start = partial_.empty() ? bytes : partial_;
    const std::size_t size = known_size(start);
    if (size - frame_header_size > size_limit) {
      return bad_input("a frame of {} bytes is over the limit of {}", format_count(size - frame_header_size),
                       format_bytes(size_limit));
    }
    if (start.size() >= size) {
      complete_ = !partial_.empty();
      if (!complete_) bytes.remove_prefix(size);
      return {start.substr(frame_header_size, size - frame_header_size)};
    }
    if (bytes.empty()) return {std::nullopt};
    const std::size_t taken = std::min(size - partial_.size(), bytes.size());
    partial_.append(bytes.substr(0, taken));
    bytes.remove_prefix(taken);
  }
}

}  // namespace streamhub::net
