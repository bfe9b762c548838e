#pragma once

#include <cstddef>

#include "common/result.hpp"
#include "common/text.hpp"

namespace streamhub {

/// The largest filters and events that are accepted. The names are those of the `[limits]` configuration table.
struct Limits {
  std::size_t filter_size = mebibyte;
  std::size_t event_size = mebibyte;
  /// Each parenthesis, NOT or sign of a filter is a level, and so is each object or array of an event.
  std::size_t nesting = 200;

  /// Parsers recurse once per level, so `nesting` may not be set beyond what a thread's stack holds.
  static constexpr std::size_t deepest_nesting = 1000;

  /// For what was accepted once, perhaps under other limits.
  static constexpr Limits widest() { return {SIZE_MAX, SIZE_MAX, deepest_nesting}; }

  Result<> admit_filter(std::size_t size) const {
    if (size <= filter_size) return {};
    return bad_input("the filter has {} bytes, over the limit of {} (limits.filter_size)", format_count(size),
                     format_bytes(filter_size));
  }
};

}  // namespace streamhub
