#include "tools/market/scoreboard.hpp"

#include "tools/traces/dates.hpp"
#include "tools/traces/xetra.hpp"

namespace streamhub::tools {
namespace {

constexpr std::string_view stamp = "SentAt";

/// Slow enough to be read.
constexpr auto sample_interval = std::chrono::milliseconds(400);

}  // namespace

void Scoreboard::count_tick(Event& tick, Time now) {
  const auto time = parse_time_of_day(tick.view()[xetra::time].text()).value_or(MarketDay::open);
  tick.add(stamp, now.time_since_epoch().count());

  const std::scoped_lock lock(mutex_);
  figures_.market_time = std::chrono::floor<std::chrono::minutes>(time);
  ++figures_.ticks_by_period.at(static_cast<std::size_t>((time - MarketDay::open) / Figures::period));
  ++figures_.ticks;
}

void Scoreboard::count_notification(const Notification& notification, Time now) {
  const Time sent{Duration(notification.event[stamp].integer())};

  const std::scoped_lock lock(mutex_);
  delays_.add(now - sent);
  ++figures_.notifications;
  figures_.matches += notification.matched.size();
  if (now < next_sample_ || notification.matched.empty()) return;

  next_sample_ = now + sample_interval;
  const Subscription any = notification.matched[figures_.notifications % notification.matched.size()];
  figures_.samples.push_back({Event(notification.event), alerts_[static_cast<std::size_t>(any) - 1]});
  if (figures_.samples.size() > Figures::most_samples) figures_.samples.pop_front();
}

Figures Scoreboard::figures() const {
  const std::scoped_lock lock(mutex_);
  Figures figures = figures_;
  figures.median_delay = delays_.quantile(0.5);
  figures.p99_delay = delays_.quantile(0.99);
  return figures;
}

}  // namespace streamhub::tools
