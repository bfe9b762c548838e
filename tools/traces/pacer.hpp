#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "common/time.hpp"

namespace streamhub::tools {

/// Keeps a stream to a steady pace. Due times are reckoned from the first event and not from the previous one, so
/// late wake-ups do not add up. Events that are due within a millisecond go together, without a sleep each.
class Pacer {
 public:
  /// A stream that falls further behind than `catch_up` gives up the rest, rather than make it good in a burst.
  explicit Pacer(double per_second, Duration catch_up = std::chrono::milliseconds(100))
      : per_second_(per_second), catch_up_(catch_up) {}

  /// Sleeps until the next event is due.
  void wait();

  /// How long the next event has to wait.
  Duration delay(Time now) { return delay_until(static_cast<double>(events_++), now); }

  /// The same for a stream that is measured in other units than events, such as the seconds of a trace's clock.
  /// The first call starts the schedule.
  Duration delay_until(double position, Time now);

 private:
  double per_second_;
  Duration catch_up_;
  std::uint64_t events_ = 0;
  std::optional<Time> start_;
  double start_position_ = 0;
};

}  // namespace streamhub::tools
