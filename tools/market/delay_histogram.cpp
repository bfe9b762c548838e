#include "tools/market/delay_histogram.hpp"

#include <algorithm>
#include <cmath>

namespace streamhub::tools {
namespace {

/// Each bucket starts 2% above the one before.
constexpr double log_growth = 0.0198;
constexpr double shortest_seconds = 1e-9;

}  // namespace

void DelayHistogram::add(Duration delay) {
  const double bucket = std::log(std::max(1.0, to_seconds(delay) / shortest_seconds)) / log_growth;
  ++buckets_[std::min(static_cast<std::size_t>(bucket), buckets_.size() - 1)];
  ++count_;
}

Duration DelayHistogram::quantile(double fraction) const {
  std::uint64_t up_to_here = 0;
  for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    up_to_here += buckets_[bucket];
    if (up_to_here > 0 && static_cast<double>(up_to_here) >= fraction * static_cast<double>(count_)) {
      return from_seconds(shortest_seconds * std::exp((static_cast<double>(bucket) + 0.5) * log_growth));
    }
  }
  return Duration::zero();
}

}  // namespace streamhub::tools
