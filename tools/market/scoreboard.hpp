#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <string>

#include "client/options.hpp"
#include "common/time.hpp"
#include "tools/market/delay_histogram.hpp"
#include "tools/market/market_day.hpp"

namespace streamhub::tools {

/// What a MarketDay has done so far on its way through a server.
struct Figures {
  static constexpr std::chrono::minutes period{10};
  static constexpr std::size_t periods = ((MarketDay::closing_auction - MarketDay::open) / period) + 1;
  static constexpr std::size_t most_samples = 8;

  struct Match {
    Event tick;
    std::string alert;
  };

  std::chrono::minutes market_time = MarketDay::open;
  std::array<std::uint64_t, periods> ticks_by_period{};
  std::uint64_t ticks = 0;
  std::uint64_t notifications = 0;
  std::uint64_t matches = 0;
  Duration median_delay{};
  Duration p99_delay{};
  std::deque<Match> samples;  ///< The latest last.
};

/// Keeps the Figures. The publishing and the subscribing thread may both call it.
class Scoreboard {
 public:
  /// `alerts` are one client's subscriptions, in order, and must outlive the scoreboard.
  explicit Scoreboard(std::span<const std::string> alerts) : alerts_(alerts) {}

  /// Counts a tick that is about to be published, and stamps it with the time, from which its delay is reckoned.
  void count_tick(Event& tick, Time now);
  void count_notification(const Notification& notification, Time now);

  [[nodiscard]] Figures figures() const;

 private:
  std::span<const std::string> alerts_;
  mutable std::mutex mutex_;
  Figures figures_;
  DelayHistogram delays_;
  Time next_sample_;
};

}  // namespace streamhub::tools
