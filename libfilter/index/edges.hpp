#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "libfilter/index/column.hpp"

namespace streamhub::filter::index {

/// A member as a box on the fine scales of a block's columns, one to a lane. It is small enough to be compared with an
/// event in one step: an event strictly inside matches, one outside does not, and only one on an edge needs the row.
struct alignas(32) Edges {
  static constexpr std::size_t lanes = 8;
  using Point = std::array<Column::Notch, lanes>;

  /// The last lane belongs to no column. Every event lies at `Column::first_notch` there.
  static constexpr std::size_t most_columns = lanes - 1;

  Edges() { high.fill(std::numeric_limits<Column::Notch>::max()); }

  /// For a member that asks for more than its box: puts every event on an edge.
  void withhold() { low.back() = Column::first_notch; }

  Point low{};
  Point high{};
};

}  // namespace streamhub::filter::index
