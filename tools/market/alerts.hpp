#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tools/market/instruments.hpp"

namespace streamhub::tools {

/// Filters that people might set on the ticks of a MarketDay: limits, price bands, block trades and watch lists.
///
/// Busy instruments attract more of them. Most wait for something that will not happen today, so that of 100,000 a few
/// match a tick. There must be at least one instrument.
std::vector<std::string> invent_alerts(std::span<const Instrument> instruments, std::size_t count, std::uint64_t seed);

}  // namespace streamhub::tools
