#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "libfilter/normal_form/event_keys.hpp"
#include "libfilter/normal_form/normal_form.hpp"

namespace streamhub::filter::index {

/// One key range of a clause.
struct Test {
  Key first = 0;
  Key last = 0;
  Feature feature{};
  std::uint32_t ranges = 0;  ///< How many the whole clause has.
};

/// The clauses of a conjunction laid end to end, so that checking it reads one stretch of memory.
using Row = std::span<const Test>;

/// Calls `visit` with the tests of each clause.
void for_each_clause(Row row, const auto& visit) {
  for (; !row.empty(); row = row.subspan(row.front().ranges)) visit(row.first(row.front().ranges));
}

/// The first range of a clause that ends at or after the key.
inline Row::iterator range_reaching(Row clause, Key key) {
  return std::ranges::lower_bound(clause, key, {}, &Test::last);
}

inline bool passes(Row row, const EventKeys& event) {
  for (; !row.empty(); row = row.subspan(row.front().ranges)) {
    const Key key = event[row.front().feature];
    const Test& test = row.front().ranges == 1 ? row.front() : *range_reaching(row.first(row.front().ranges - 1), key);
    if (key - test.first > test.last - test.first) return false;
  }
  return true;
}

}  // namespace streamhub::filter::index
