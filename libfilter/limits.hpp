#pragma once

#include <cstddef>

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
};

}  // namespace streamhub
