#pragma once

#include <cstdint>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

#include "operators/batches.hpp"
#include "operators/dccp/options.hpp"

namespace streamhub::operators {

/// Drops the publications that a reconnecting publisher resends, by keeping the highest number taken in each lane of
/// each session. That is enough because a lane never skips.
///
/// Marks live in two generations. When the young one is old or full, the old one is forgotten; and a publisher that
/// would resend something from its time is refused.
class RepeatFilter {
 public:
  RepeatFilter(const DccpOptions& options, DccpCounters& counters) : options_(options), counters_(counters) {}

  /// How many publications at the start of the batch were taken before.
  std::size_t take(const Publications& batch, Time now);

  /// Whether repeats can be told for publications first sent this long ago.
  [[nodiscard]] Result<> admit_resend(Duration age, Time now) const;

  void forget(const SessionId& session, Lane lane);

 private:
  using Marks = boost::unordered_flat_map<std::pair<SessionId, Lane>, std::uint64_t>;

  void age(Time now);
  void count() { counters_.repeat_marks = young_.size() + old_.size(); }

  const DccpOptions& options_;
  DccpCounters& counters_;
  Marks young_;
  Marks old_;
  Time young_since_;
  Time forgotten_until_ = Time::min();
};

}  // namespace streamhub::operators
