#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "libfilter/index/column.hpp"

namespace streamhub::filter::index {

/// A member as a box of buckets: one stretch of a column for each of its first few clauses.
struct Outline {
  /// A sweep's table has a row for the start of each bucket of each column, and one for the column's end.
  static constexpr std::size_t rows_per_column = Column::most_buckets + 1;

  /// By default the whole of the first column, which every event is within.
  struct Stretch {
    std::uint16_t first = 0;
    std::uint16_t end = Column::most_buckets;
  };

  static Stretch stretch(std::size_t column, Column::Buckets buckets) {
    const std::size_t base = column * rows_per_column;
    return {static_cast<std::uint16_t>(base + buckets.first), static_cast<std::uint16_t>(base + buckets.end)};
  }

  std::array<Stretch, 6> stretches;
};

}  // namespace streamhub::filter::index
