#include "libfilter/language/like_pattern.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include <boost/container/small_vector.hpp>

#include "common/text.hpp"

namespace streamhub::filter {
namespace {

constexpr std::size_t word_bits = 64;

std::string_view take_code_point(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && is_continuation(text[size])) ++size;
  const std::string_view point = text.substr(0, size);
  text.remove_prefix(size);
  return point;
}

/// A code point's bytes as one number, which is all that equality needs.
std::uint32_t packed(std::string_view point) {
  std::uint32_t number = 0;
  for (const char byte : point) number = (number << 8U) | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

Result<LikePattern> LikePattern::compile(std::string_view pattern, std::string_view escape) {
  if (std::string_view rest = escape; !rest.empty() && take_code_point(rest) != escape) {
    return bad_input("ESCAPE takes one character, not {}", excerpt(escape));
  }
  LikePattern compiled;
  std::string piece;
  while (!pattern.empty()) {
    const std::string_view point = take_code_point(pattern);
    if (point == escape) {
      if (pattern.empty()) return bad_input("the pattern ends with its escape character");
      piece += take_code_point(pattern);
    } else if (point == "_") {
      piece += Piece::any;
    } else if (point != "%") {
      piece += point;
    } else if (compiled.pieces_.empty()) {
      compiled.pieces_.emplace_back(std::exchange(piece, {}));
    } else {
      compiled.add_floating(std::exchange(piece, {}));
    }
  }
  compiled.pieces_.emplace_back(std::move(piece));
  return compiled;
}

/// The _ at either end of a piece between two % only skip, so they become pieces of their own.
void LikePattern::add_floating(const std::string& piece) {
  const std::size_t first = std::min(piece.find_first_not_of(Piece::any), piece.size());
  const std::size_t end = std::max(piece.find_last_not_of(Piece::any) + 1, first);
  for (const std::string& part : {piece.substr(0, first), piece.substr(first, end - first), piece.substr(end)}) {
    if (!part.empty()) pieces_.emplace_back(part);
  }
}

bool LikePattern::matches(std::string_view text) const {
  if (!pieces_.front().cut_from_start(text)) return false;
  if (pieces_.size() == 1) return text.empty();
  return pieces_.back().cut_from_end(text) && std::all_of(pieces_.begin() + 1, pieces_.end() - 1,
                                                          [&](const Piece& piece) { return piece.cut_leftmost(text); });
}

std::string_view LikePattern::prefix() const {
  const std::string_view first = pieces_.front().bytes();
  return first.substr(0, first.find(Piece::any));
}

bool LikePattern::is_prefix() const {
  return pieces_.size() == 2 && pieces_.front().is_plain() && pieces_.back().bytes().empty();
}

LikePattern::Piece::Piece(std::string bytes) : bytes_(std::move(bytes)) {
  const bool plain = bytes_.find(any) == std::string::npos;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> positions;
  for (std::string_view rest = bytes_; !rest.empty(); ++length_) {
    const std::string_view point = take_code_point(rest);
    if (plain) continue;
    const std::size_t word = length_ / word_bits;
    const std::uint64_t bit = std::uint64_t{1} << (length_ % word_bits);
    any_bits_.resize(word + 1);
    (point.front() == any ? any_bits_[word] : positions[{packed(point), word}]) |= bit;
  }
  for (const auto& [place, bits] : positions) occurrences_.push_back({place.first, place.second, bits});
}

bool LikePattern::Piece::cut_from_start(std::string_view& text) const {
  for (const char byte : bytes_) {
    if (text.empty() || (byte != any && byte != text.front())) return false;
    if (byte == any) {
      take_code_point(text);
    } else {
      text.remove_prefix(1);
    }
  }
  return true;
}

bool LikePattern::Piece::cut_from_end(std::string_view& text) const {
  std::size_t start = text.size();
  for (std::size_t missing = length_; missing > 0;) {
    if (start == 0) return false;
    if (!is_continuation(text[--start])) --missing;
  }
  std::string_view end = text.substr(start);
  text = text.substr(0, start);
  return cut_from_start(end);
}

bool LikePattern::Piece::cut_leftmost(std::string_view& text) const {
  if (text.size() < bytes_.size()) return false;
  if (bytes_.front() == any) return cut_from_start(text);
  if (is_plain()) {
    const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), bytes_.data(), bytes_.size()));
    if (found != nullptr) text.remove_prefix(static_cast<std::size_t>(found - text.data()) + bytes_.size());
    return found != nullptr;
  }
  // Bit n is set while the last n + 1 code points match the start of the piece.
  boost::container::small_vector<std::uint64_t, 4> state(any_bits_.size());
  std::size_t words_in_use = 1;
  while (!text.empty()) {
    const std::uint32_t point = packed(take_code_point(text));
    auto occurrence = std::ranges::lower_bound(occurrences_, point, {}, &Occurrence::point);
    std::uint64_t carry = 1;
    for (std::size_t word = 0; word < state.size() && (word < words_in_use || carry != 0); ++word) {
      std::uint64_t allowed = any_bits_[word];
      if (occurrence != occurrences_.end() && occurrence->point == point && occurrence->word == word) {
        allowed |= (occurrence++)->bits;
      }
      const std::uint64_t before = state[word];
      state[word] = ((before << 1U) | carry) & allowed;
      carry = before >> (word_bits - 1);
      words_in_use = std::max(words_in_use, word + 1);
    }
    while (words_in_use > 1 && state[words_in_use - 1] == 0) --words_in_use;
    if (((state.back() >> ((length_ - 1) % word_bits)) & 1U) != 0) return true;
  }
  return false;
}

}  // namespace streamhub::filter
