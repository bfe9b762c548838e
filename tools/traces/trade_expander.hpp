#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "tools/traces/bar.hpp"
#include "tools/traces/event_source.hpp"

namespace streamhub::tools {

/// Turns one-minute Xetra bars into ticks. It holds the neighbouring bars that share a minute, and merges their trades
/// by time. A bad bar is reported after the ticks of all the bars before it.
class TradeExpander final : public EventSource {
 public:
  explicit TradeExpander(EventSource& bars) : source_(bars) {}

  Result<std::optional<EventView>> next() override;
  [[nodiscard]] std::string place() const override { return latest_ < minute_.size() ? minute_[latest_].place : ""; }

 private:
  struct PlacedBar {
    Bar bar;
    std::string date;
    std::string place;
    std::size_t bytes = 0;
  };

  /// The time of a bar's next trade, and the bar's position in minute_.
  using Turn = std::pair<std::chrono::milliseconds, std::size_t>;

  void load_minute();

  /// Sets upcoming_, or else ending_.
  void read_bar();

  EventSource& source_;
  std::vector<PlacedBar> minute_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::size_t latest_ = 0;
  std::optional<PlacedBar> upcoming_;
  std::optional<Result<>> ending_;
  Event tick_;
};

}  // namespace streamhub::tools
