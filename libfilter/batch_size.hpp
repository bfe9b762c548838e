#pragma once

#include <algorithm>
#include <cstddef>

namespace streamhub::filter {

constexpr std::size_t first_batch_size = 16;
constexpr std::size_t largest_batch_size = 256;

/// How many events to match at once, given that the last `events` had `matches` matches in all. Large batches match
/// faster, but their lists must stay small even when every event matches a million subscriptions.
constexpr std::size_t next_batch_size(std::size_t events, std::size_t matches) {
  constexpr std::size_t matches_per_batch = std::size_t{128} * 1024;
  return std::clamp<std::size_t>(matches_per_batch * events / (matches + 1), 1, largest_batch_size);
}

}  // namespace streamhub::filter
