#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "libfilter/event/event.hpp"

namespace streamhub::tools {

/// Reads a trace's own time from its events: a timestamp, a date and a time of day, or one of those two.
class TraceClock {
 public:
  /// A step back of up to this much is taken for jitter among the feeds that were merged.
  static constexpr std::chrono::minutes tolerance{5};

  /// The time is the sum of these attributes. Without any, they are found in the events.
  explicit TraceClock(std::vector<std::string> attributes = {})
      : attributes_(std::move(attributes)), given_(!attributes_.empty()) {}

  /// The seconds from the first event to this one. They never decrease: for an event that steps back a little, or has
  /// no time, the clock stands still.
  Result<double> advance(EventView event);

 private:
  /// Looks for the clock when the event has none of its attributes, as at the start of a file of another layout,
  /// and while only a date has been found.
  Result<> find_attributes(EventView event);

  std::vector<std::string> attributes_;
  bool given_;
  bool started_ = false;
  std::optional<std::chrono::microseconds> latest_;
  std::chrono::microseconds elapsed_{};
};

}  // namespace streamhub::tools
