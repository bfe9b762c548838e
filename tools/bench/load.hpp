#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "libfilter/event/event.hpp"
#include "tools/workloads/workload.hpp"

namespace streamhub::tools::bench {

/// What a run subscribes, and the events that it publishes round and round. There is at least one event, and each has
/// room for a Stamp.
struct Load {
  std::vector<std::string> filters;
  std::vector<Event> events;
  /// Where a filter came from, for a message.
  std::function<std::string(std::size_t)> place = [](std::size_t index) { return fmt::format("filter {}", index + 1); };
};

/// One event with a topic and a payload of `size` bytes, which every filter matches.
Result<Load> plain_load(std::size_t size, std::size_t subscriptions);

Load generated_load(Workload& workload, std::size_t subscriptions);

/// From the files that `streamhub workload` writes: the first `subscriptions` filters, or all.
Result<Load> read_load(const std::filesystem::path& folder, std::optional<std::size_t> subscriptions);

}  // namespace streamhub::tools::bench
