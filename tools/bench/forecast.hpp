#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "client/options.hpp"
#include "common/result.hpp"
#include "tools/bench/load.hpp"

namespace streamhub::tools::bench {

/// One notification that an event must cause.
struct Delivery {
  std::uint32_t connection = 0;
  std::uint32_t matches = 0;
  std::uint32_t checksum = 0;
};

/// Adds up to a checksum of the subscriptions matched, in any order.
constexpr std::uint32_t checksum_of(Subscription subscription) {
  const auto number = static_cast<std::uint32_t>(subscription);
  return number * number;
}

/// The deliveries of each event of a load.
using Forecast = std::vector<std::vector<Delivery>>;

/// Matches the load in this process, with its filters dealt to the connections in turn. Refuses a bad filter,
/// and a stateful one, whose matches depend on how publishers interleave.
Result<Forecast> forecast_deliveries(const Load& load, std::size_t connections);

}  // namespace streamhub::tools::bench
