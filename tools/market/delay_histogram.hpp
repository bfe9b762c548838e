#pragma once

#include <array>
#include <cstdint>

#include "common/time.hpp"

namespace streamhub::tools {

/// Quantiles of any number of delays in fixed memory, to within 1%, from nanoseconds to hours.
class DelayHistogram {
 public:
  void add(Duration delay);

  /// Zero while it is empty.
  [[nodiscard]] Duration quantile(double fraction) const;

 private:
  std::array<std::uint64_t, 1536> buckets_{};
  std::uint64_t count_ = 0;
};

}  // namespace streamhub::tools
