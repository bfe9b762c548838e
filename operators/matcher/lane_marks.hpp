#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "engine/handler.hpp"
#include "libfilter/stateful/lru_map.hpp"
#include "operators/batches.hpp"

namespace streamhub::operators {

/// Keeps a resent publication from moving the state of filters twice, by the highest number seen in each lane of each
/// session. The DCCP's RepeatFilter comes too late for that, and its way of ageing marks needs a clock. Here the lane
/// that has been quiet the longest is forgotten.
class LaneMarks {
 public:
  LaneMarks(std::size_t capacity, std::uint64_t& evictions) : marks_(capacity, evictions) {}

  /// How many publications at the start of the batch were taken before.
  std::size_t take(const Publications& batch);

  void save(boost::archive::binary_oarchive& archive) const;
  void load(boost::archive::binary_iarchive& archive);

 private:
  filter::LruMap<std::pair<SessionId, Lane>, std::uint64_t> marks_;
};

}  // namespace streamhub::operators
