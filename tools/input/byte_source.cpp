#include "tools/input/byte_source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include <iconv.h>
#include <zlib.h>

#include "common/text.hpp"

namespace streamhub::tools {
namespace {

constexpr std::size_t chunk_size = 64 * kibibyte;

/// Lets the first bytes be looked at before they are read.
class Peekable final : public ByteSource {
 public:
  explicit Peekable(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  /// Waits for another byte only while those so far agree with `magic`.
  Result<bool> starts_with(std::string_view magic) {
    while (!ended_ && head_.size() < magic.size() && magic.starts_with(head_)) {
      std::array<char, 16> bytes{};
      const auto count = source_->read(bytes);
      if (!count) return count.error();
      head_.append(bytes.data(), *count);
      ended_ = *count == 0;
    }
    return head_.starts_with(magic);
  }

  void skip(std::size_t count) { head_.erase(0, count); }

  Result<std::size_t> read(std::span<char> into) override {
    if (head_.empty() && !ended_) return source_->read(into);
    const std::size_t count = head_.copy(into.data(), into.size());
    skip(count);
    return count;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string head_;
  bool ended_ = false;
};

/// Reads members that follow one another, as `cat a.gz b.gz` makes them, as one stream.
class Gunzip final : public ByteSource {
 public:
  explicit Gunzip(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    constexpr int gzip_header = 16;
    check(inflateInit2(&stream_, MAX_WBITS + gzip_header) == Z_OK, "zlib has the memory to start");
  }
  ~Gunzip() override { inflateEnd(&stream_); }

  Result<std::size_t> read(std::span<char> into) override {
    const auto room = static_cast<uInt>(std::min(into.size(), chunk_size));
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = room;
    while (true) {
      const int status = inflate(&stream_, Z_SYNC_FLUSH);
      if (status == Z_STREAM_END) inflateReset(&stream_);
      if (stream_.avail_out < room) return room - stream_.avail_out;
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        return bad_input("the gzip data is damaged: {}", stream_.msg != nullptr ? stream_.msg : zError(status));
      }
      if (stream_.avail_in > 0) continue;

      const auto count = source_->read(compressed_);
      if (!count) return count.error();
      if (*count == 0 && stream_.total_in > 0) return bad_input("the gzip data is cut short");
      if (*count == 0) return 0;
      stream_.next_in = reinterpret_cast<Bytef*>(compressed_.data());
      stream_.avail_in = static_cast<uInt>(*count);
    }
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::array<char, chunk_size> compressed_{};
  z_stream stream_{};
};

class Transcoder final : public ByteSource {
 public:
  Transcoder(std::unique_ptr<ByteSource> source, iconv_t converter, std::string encoding)
      : source_(std::move(source)), converter_(converter), encoding_(std::move(encoding)) {}
  ~Transcoder() override { iconv_close(converter_); }

  Result<std::size_t> read(std::span<char> into) override {
    while (true) {
      char* in = encoded_.data();
      char* out = into.data();
      std::size_t room = into.size();
      const bool invalid = iconv(converter_, &in, &held_, &out, &room) == SIZE_MAX && errno == EILSEQ;
      std::shift_left(encoded_.data(), in + held_, in - encoded_.data());
      if (room < into.size()) return into.size() - room;
      if (invalid) return bad_input("the text is not valid {}", encoding_);

      const auto count = source_->read(std::span(encoded_).subspan(held_));
      if (!count) return count.error();
      if (*count == 0 && held_ > 0) return bad_input("the {} text ends within a character", encoding_);
      if (*count == 0) return 0;
      held_ += *count;
    }
  }

 private:
  std::unique_ptr<ByteSource> source_;
  iconv_t converter_;
  std::string encoding_;
  std::array<char, chunk_size> encoded_{};
  std::size_t held_ = 0;
};

Result<std::unique_ptr<ByteSource>> transcode(std::unique_ptr<ByteSource> source, const std::string& encoding) {
  if (encoding.empty() || encoding == "UTF-8") return source;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return bad_input("the encoding {} is unknown; 'iconv --list' has the names", excerpt(encoding));
  }
  return {std::make_unique<Transcoder>(std::move(source), converter, encoding)};
}

struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;
};

constexpr std::array<ByteOrderMark, 3> byte_order_marks = {
    {{"\xEF\xBB\xBF", "UTF-8"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}}};

}  // namespace

Result<std::unique_ptr<ByteSource>> decode_text(std::unique_ptr<ByteSource> source, const std::string& encoding) {
  auto text = std::make_unique<Peekable>(std::move(source));
  const auto compressed = text->starts_with("\x1F\x8B");
  if (!compressed) return compressed.error();
  if (*compressed) text = std::make_unique<Peekable>(std::make_unique<Gunzip>(std::move(text)));

  for (const ByteOrderMark& mark : byte_order_marks) {
    const auto marked = text->starts_with(mark.bytes);
    if (!marked) return marked.error();
    if (!*marked) continue;
    text->skip(mark.bytes.size());
    return transcode(std::move(text), mark.encoding);
  }
  return transcode(std::move(text), encoding);
}

}  // namespace streamhub::tools
