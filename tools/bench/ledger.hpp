#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "common/result.hpp"
#include "common/time.hpp"
#include "tools/bench/forecast.hpp"
#include "tools/market/delay_histogram.hpp"

namespace streamhub::tools::bench {

/// Signed, since a server that repeats itself turns what it owes negative.
struct Tally {
  std::int64_t notifications = 0;
  std::int64_t matches = 0;
  std::int64_t bytes = 0;
  std::uint32_t checksum = 0;

  /// Counts one notification, with about the room that it takes in a backlog.
  void add(std::size_t event_bytes, std::size_t matched, std::uint32_t checksum_of_matched);
  bool operator==(const Tally&) const = default;
};

struct Delay {
  Duration since_due;
  Duration since_sent;
  Time due;
};

/// The delays of the events that were due in one interval.
struct Interval {
  std::uint64_t count = 0;
  Duration total{};
  Duration longest{};
};

/// What one connection has read since it last reported.
struct Receipt {
  Tally tally;
  std::vector<Delay> delays;
};

constexpr std::size_t most_intervals = 100'000;

struct Totals {
  std::uint64_t publications = 0;
  std::uint64_t notifications = 0;
  std::uint64_t matches = 0;
  DelayHistogram since_due;
  DelayHistogram since_sent;
  std::vector<Interval> timeline;
};

/// What the server owes each subscriber connection. It holds publishers back before a backlog would spill to disk,
/// and proves at the end that every notification arrived. Any thread may call.
class Ledger {
 public:
  /// A wait fails when nothing has arrived for as long as `patience`.
  Ledger(const Load& load, const Forecast& forecast, std::size_t connections, Duration patience);

  /// Call before publishing `count` events of the load from `first` on, counted round and round.
  Result<> expect(std::uint64_t first, std::size_t count);
  void keep_timeline(Time start, Duration interval);
  void receive(std::size_t connection, const Receipt& receipt);

  /// Ends the run: every later call that can fail gives the first such error.
  void fail(const Error& error);

  /// Waits until no connection lags, and no more is owed than a slow server will deliver soon.
  Result<> wait_for_room();

  /// Waits until nothing is owed, and fails unless exactly what was forecast has arrived.
  Result<Totals> settle();

 private:
  struct Account {
    Tally owed;
    bool lags = false;
  };

  Result<> wait(std::unique_lock<std::mutex>& lock, const auto& condition);

  const Load& load_;
  const Forecast& forecast_;
  const Duration patience_;
  const std::int64_t window_bytes_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Account> accounts_;
  std::size_t lagging_ = 0;
  std::uint64_t expected_ = 0;
  Totals totals_;
  Time start_;
  Duration interval_{};  // zero without a timeline
  std::optional<Error> error_;
};

}  // namespace streamhub::tools::bench
