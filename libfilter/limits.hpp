#pragma once

#include <cstddef>
#include <cstdint>

#include "common/result.hpp"
#include "common/text.hpp"

namespace streamhub {

/// What the stateful filters of several libraries have claimed between them, and what the limits have cost them.
struct StateAccount {
  std::size_t reserved = 0;
  /// Keys that were forgotten to make room, or passed over for their length.
  std::uint64_t keys_lost = 0;
};

/// What a stateful filter may remember. The `[state]` configuration table sets the numbers.
struct StateLimits {
  std::size_t window = 100'000;
  /// For each PER of a filter. The least recently used key makes room for a new one.
  std::size_t keys = 10'000;
  std::size_t key_size = 128;
  /// For one filter, with every window and every table of keys full.
  std::size_t size = 64 * mebibyte;
  /// The same, for all filters of an account.
  std::size_t total_size = 4 * gibibyte;
  /// The lanes of publishing sessions in which one M slice can tell a resent publication.
  std::size_t repeat_marks = 100'000;
  /// The library is one of several that share the events, so it can keep no state at all.
  bool replicated = false;
  /// It must outlive the library. Without one, a library keeps its own.
  StateAccount* account = nullptr;
};

/// The largest filters and events that are accepted. The names are those of the `[limits]` configuration table.
struct Limits {
  std::size_t filter_size = mebibyte;
  std::size_t event_size = mebibyte;
  /// Each parenthesis, NOT or sign of a filter is a level, and so is each object or array of an event.
  std::size_t nesting = 200;
  StateLimits state{};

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
