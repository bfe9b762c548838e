#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace streamhub::filter {

/// A sum of doubles that never rounds: one two's-complement integer, in units of the smallest double, and wide enough
/// for the largest. Taking a value out again leaves no trace of it, so a running sum cannot drift.
class ExactSum {
 public:
  /// The value is finite.
  void add(double value);

  /// Within one unit in the last place, and exactly x for `count` copies of x.
  [[nodiscard]] double divided_by(std::size_t count) const;

 private:
  /// Lowest first. Doubles span 2,098 bits; the rest is room for carries and the sign.
  std::array<std::uint64_t, 34> limbs_{};
};

}  // namespace streamhub::filter
