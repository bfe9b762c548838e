#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "libfilter/index/cells.hpp"

namespace streamhub::filter::index {

/// Roughly how often each anchor has occurred lately, in fixed memory: a count-min sketch whose counts are halved
/// whenever it has seen a window's worth.
class Frequencies {
 public:
  void add(const Anchor& anchor);

  /// Ends one observation, such as an event, in which any number of anchors occurred.
  void end_observation();

  /// The share of observations with this anchor.
  [[nodiscard]] double share(const Anchor& anchor) const;

 private:
  std::vector<std::uint16_t> counts_;
  std::size_t added_ = 0;
  std::size_t observations_ = 0;
};

/// Chooses the clause to file a conjunction under: the one that fewest events pass.
///
/// That is judged from a sample of the traffic. Filters often come before any traffic, so what other filters ask for
/// counts too: a value that many want is likely to be one that many events have.
class Selectivity {
 public:
  /// May be called from several threads at once, but not beside `choose`.
  void sample(const EventKeys& event, const Vocabulary& vocabulary) const;

  /// The first event of a batch to sample. From there on it is every `interval`-th.
  [[nodiscard]] std::size_t first_to_sample(std::size_t batch_size) const {
    return (interval - (events_.fetch_add(batch_size, std::memory_order_relaxed) % interval)) % interval;
  }

  /// Null if no clause is an equality, a list or a prefix.
  const Clause* choose(const Conjunction& conjunction);

  static constexpr std::size_t interval = 61;  // a prime, so as not to beat with a feed's rhythm

 private:
  mutable std::atomic<std::size_t> events_ = 0;
  mutable std::mutex sampling_;
  mutable Frequencies traffic_;
  Frequencies demand_;
};

}  // namespace streamhub::filter::index
