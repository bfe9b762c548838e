// A LIKE pattern is cut at each % into pieces. The first piece must stand at the start of the text and the last at
// its end. Each of the others is taken at its leftmost place, which is never wrong, so nothing backtracks.
//
// A piece without _ is found with memmem. One with _ is found by the shift-and algorithm, which reads each code point
// once and keeps one bit per position of the piece.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.hpp"

namespace streamhub::filter {

class LikePattern {
 public:
  /// Both texts are UTF-8. `escape` is one code point, or empty.
  static Result<LikePattern> compile(std::string_view pattern, std::string_view escape);

  [[nodiscard]] bool matches(std::string_view text) const;

  /// What every matching text starts with.
  [[nodiscard]] std::string_view prefix() const;

  /// Whether the prefix is the only text that matches.
  [[nodiscard]] bool is_exact() const { return pieces_.size() == 1 && pieces_.front().is_plain(); }

  /// Whether every text with the prefix matches.
  [[nodiscard]] bool is_prefix() const;

 private:
  class Piece {
   public:
    /// Stands for _ among the piece's bytes. UTF-8 never uses it.
    static constexpr char any = '\xFF';

    explicit Piece(std::string bytes);

    [[nodiscard]] const std::string& bytes() const { return bytes_; }
    [[nodiscard]] bool is_plain() const { return any_bits_.empty(); }

    /// Each cuts the text up to and including the match, or returns false.
    bool cut_from_start(std::string_view& text) const;
    bool cut_from_end(std::string_view& text) const;
    bool cut_leftmost(std::string_view& text) const;

   private:
    /// The positions, within one word of the state, at which a code point stands in the piece.
    struct Occurrence {
      std::uint32_t point;
      std::uint32_t word;
      std::uint64_t bits;
    };

    std::string bytes_;
    std::size_t length_ = 0;  // in code points
    std::vector<std::uint64_t> any_bits_;
    std::vector<Occurrence> occurrences_;  // sorted by point and word
  };

  void add_floating(const std::string& piece);

  std::vector<Piece> pieces_;
};

}  // namespace streamhub::filter
