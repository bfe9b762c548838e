#pragma once

#include <array>
#include <cstdint>

#include "libfilter/index/row.hpp"

namespace streamhub::filter::index {

/// The two strictest clauses of a member that no column tests, each reduced to the shades of the keys that it lets
/// through. Hints lie side by side in the block, and turn most events away before the member's row is fetched.
class Hints {
 public:
  void offer(Row clause);

  [[nodiscard]] bool allow(const EventKeys& event) const {
    const auto bit = [&](Hint hint) { return unsigned{hint.shades} >> event.shade(hint.attribute); };
    return (bit(hints_[0]) & bit(hints_[1]) & 1U) != 0;
  }

 private:
  struct Hint {
    std::uint16_t attribute = 0;
    keys::Shades shades = keys::all_shades;
  };

  std::array<Hint, 2> hints_;  // the stricter first
};

}  // namespace streamhub::filter::index
