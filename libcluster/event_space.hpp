#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "common/archive.hpp"

namespace streamhub::cluster {

struct Coordinate {
  std::size_t dimension = 0;
  bool is_equality = false;
  double rank = 0;  ///< Between 0 and 1: the share of this dimension's filters that lie below.
};

/// The coordinates that a filter has, in the order of its interests.
using Point = std::vector<Coordinate>;

/// The space in which filters are points. Nobody declares attributes, so a dimension appears with the first filter
/// that names it; an attribute has one for equalities and one for ranges.
///
/// A coordinate is a rank among a sample of earlier filters. So prices, volumes and symbols share one scale, an
/// outlier distorts nothing, and equal parts of a dimension hold equal numbers of filters.
class EventSpace {
 public:
  /// Beyond this, a new dimension takes the place of the one that has been unused the longest.
  static constexpr std::size_t most_dimensions = 256;

  /// Also learns from the filter. A filter without interests has no coordinates.
  Point locate(std::string_view filter);

  [[nodiscard]] std::size_t dimensions() const { return axes_.size(); }

  void save(OutputArchive& archive) const;
  void load(InputArchive& archive);

 private:
  struct Axis {
    std::uint64_t key = 0;
    std::uint64_t last_used = 0;
    std::uint64_t seen = 0;
    std::vector<double> sample;  ///< Sorted.

    void learn(double value);
    [[nodiscard]] double rank_of(double value) const;
  };

  std::size_t dimension_of(std::uint64_t key);

  std::vector<Axis> axes_;
  std::uint64_t filters_ = 0;
};

}  // namespace streamhub::cluster
