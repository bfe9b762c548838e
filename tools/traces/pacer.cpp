#include "tools/traces/pacer.hpp"

#include <algorithm>
#include <thread>

namespace streamhub::tools {

void Pacer::wait() { std::this_thread::sleep_for(delay(Clock::now())); }

Duration Pacer::delay_until(double position, Time now) {
  constexpr auto worth_a_sleep = std::chrono::milliseconds(1);
  constexpr double most_seconds = 1e9;  // a Duration holds no more than 292 years
  if (!start_) {
    start_ = now;
    start_position_ = position;
  }
  const Time due = *start_ + from_seconds(std::clamp((position - start_position_) / per_second_, 0.0, most_seconds));
  if (now - due > catch_up_) *start_ += now - due - catch_up_;
  return due - now < worth_a_sleep ? Duration::zero() : due - now;
}

}  // namespace streamhub::tools
