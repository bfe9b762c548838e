#include "tools/bench/publisher.hpp"

#include <algorithm>
#include <thread>

#include <sys/prctl.h>

namespace streamhub::tools::bench {
namespace {

/// How long after its end a schedule that has fallen behind is given up.
constexpr auto overtime = std::chrono::seconds(10);

/// Enough events to hide the cost of the clock and the ledger, and few enough bytes not to overshoot a window.
std::size_t burst_size(const Load& load) {
  std::size_t largest = 0;
  for (const Event& event : load.events) largest = std::max(largest, event.view().bytes().size());
  return std::clamp<std::size_t>(64 * kibibyte / largest, 1, 64);
}

}  // namespace

Publisher::Publisher(Client client, const Load& load, std::uint64_t first_event, Ledger& ledger)
    : client_(std::move(client)), load_(load), ledger_(ledger), next_(first_event) {}

EventView Publisher::next_event() { return load_.events[next_++ % load_.events.size()]; }

Result<> Publisher::run_closed_loop(Time end) {
  const std::size_t burst = burst_size(load_);
  for (Time now = Clock::now(); now < end; now = Clock::now()) {
    STREAMHUB_TRY(ledger_.expect(next_, burst));
    STREAMHUB_TRY(client_.publish(Stamp{now, now}.onto(next_event(), stamped_)));
    for (std::size_t sent = 1; sent < burst; ++sent) STREAMHUB_TRY(client_.publish(next_event()));
    STREAMHUB_TRY(ledger_.wait_for_room());
  }
  return client_.flush();
}

Result<> Publisher::run_open_loop(Time start, Time end, double per_second) {
  // By default Linux ends a sleep up to 50 µs late, which would count as delay.
  prctl(PR_SET_TIMERSLACK, 1UL);
  for (std::uint64_t sent = 0;; ++sent) {
    const double seconds = static_cast<double>(sent) / per_second;
    if (seconds >= to_seconds(end - start)) return client_.flush();
    const Time due = start + from_seconds(seconds);
    STREAMHUB_TRY(ledger_.expect(next_, 1));
    std::this_thread::sleep_until(due);
    const Time now = Clock::now();
    if (now > end + overtime) return failure("the rate is more than the server or this process can carry");
    STREAMHUB_TRY(client_.publish(Stamp{due, now}.onto(next_event(), stamped_)));
  }
}

}  // namespace streamhub::tools::bench
