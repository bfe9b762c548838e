#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>

#include "common/time.hpp"

namespace streamhub::client {

/// The pauses between attempts to reconnect. Each is random below a ceiling that doubles, so clients that lost their
/// connections at one moment do not come back at one moment.
class Backoff {
 public:
  static constexpr Duration first_ceiling = std::chrono::milliseconds(50);
  static constexpr Duration last_ceiling = std::chrono::seconds(1);

  explicit Backoff(std::uint32_t seed) : random_(seed) {}

  Duration next() {
    const Duration pause(std::uniform_int_distribution<Duration::rep>(0, ceiling_.count())(random_));
    ceiling_ = std::min(2 * ceiling_, last_ceiling);
    return pause;
  }

  void reset() { ceiling_ = first_ceiling; }

 private:
  std::minstd_rand random_;
  Duration ceiling_ = first_ceiling;
};

}  // namespace streamhub::client
