#include "tools/bench/ledger.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace streamhub::tools::bench {
namespace {

/// Half of the defaults of `subscribers.memory` and `subscribers.total_memory`.
constexpr std::size_t largest_window = 2 * mebibyte;
constexpr std::size_t all_windows = 64 * mebibyte;

}  // namespace

void Tally::add(std::size_t event_bytes, std::size_t matched, std::uint32_t checksum_of_matched) {
  checksum += checksum_of_matched;
  ++notifications;
  matches += static_cast<std::int64_t>(matched);
  bytes += static_cast<std::int64_t>(event_bytes + ((2 + matched) * sizeof(std::uint32_t)));
}

Ledger::Ledger(const Load& load, const Forecast& forecast, std::size_t connections, Duration patience)
    : load_(load),
      forecast_(forecast),
      patience_(patience),
      window_bytes_(static_cast<std::int64_t>(std::min(largest_window, all_windows / connections))),
      accounts_(connections) {}

Result<> Ledger::expect(std::uint64_t first, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  if (error_) return *error_;
  for (std::uint64_t number = first; number < first + count; ++number) {
    const std::size_t event = number % forecast_.size();
    const std::size_t bytes = load_.events[event].view().bytes().size();
    for (const auto& [connection, matches, checksum] : forecast_[event]) {
      Account& account = accounts_[connection];
      account.owed.add(bytes, matches, checksum);
      if (!account.lags && account.owed.bytes > window_bytes_) {
        account.lags = true;
        ++lagging_;
      }
    }
    expected_ += forecast_[event].size();
  }
  totals_.publications += count;
  return {};
}

void Ledger::keep_timeline(Time start, Duration interval) {
  const std::scoped_lock lock(mutex_);
  start_ = start;
  interval_ = interval;
}

void Ledger::receive(std::size_t connection, const Receipt& receipt) {
  const std::scoped_lock lock(mutex_);
  Account& account = accounts_[connection];
  account.owed.notifications -= receipt.tally.notifications;
  account.owed.matches -= receipt.tally.matches;
  account.owed.bytes -= receipt.tally.bytes;
  account.owed.checksum -= receipt.tally.checksum;
  // Waiting for half of the window, not for any room, keeps the server's batches large.
  if (account.lags && account.owed.bytes <= window_bytes_ / 2) {
    account.lags = false;
    --lagging_;
  }

  totals_.notifications += static_cast<std::uint64_t>(receipt.tally.notifications);
  totals_.matches += static_cast<std::uint64_t>(receipt.tally.matches);
  for (const Delay& delay : receipt.delays) {
    totals_.since_due.add(delay.since_due);
    totals_.since_sent.add(delay.since_sent);
    if (interval_ == Duration::zero()) continue;
    const auto index = static_cast<std::size_t>((delay.due - start_) / interval_);
    if (index >= most_intervals) continue;  // it is somebody else's event
    totals_.timeline.resize(std::max(totals_.timeline.size(), index + 1));
    Interval& interval = totals_.timeline[index];
    interval = {interval.count + 1, interval.total + delay.since_due, std::max(interval.longest, delay.since_due)};
  }
  if (lagging_ == 0) changed_.notify_all();
}

void Ledger::fail(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (!error_) error_ = error;
  changed_.notify_all();
}

Result<> Ledger::wait(std::unique_lock<std::mutex>& lock, const auto& condition) {
  for (;;) {
    const std::uint64_t before = totals_.notifications;
    if (changed_.wait_for(lock, patience_, [&] { return error_ || condition(); })) break;
    if (totals_.notifications == before) {
      return failure("{} of {} notifications did not arrive", format_count(expected_ - before),
                     format_count(expected_));
    }
  }
  if (error_) return *error_;
  return {};
}

Result<> Ledger::wait_for_room() {
  std::unique_lock lock(mutex_);
  // What is owed grows only with what has arrived, so the wait at the end is shorter than the run.
  return wait(lock,
              [this] { return lagging_ == 0 && expected_ <= totals_.notifications + (totals_.notifications / 2); });
}

Result<Totals> Ledger::settle() {
  std::unique_lock lock(mutex_);
  STREAMHUB_TRY(wait(lock, [this] { return totals_.notifications >= expected_; }));
  if (std::ranges::all_of(accounts_, [](const Account& account) { return account.owed == Tally(); })) return totals_;
  return failure("the notifications are not those that the filters call for; is someone else publishing here?");
}

}  // namespace streamhub::tools::bench
