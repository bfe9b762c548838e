#include "manager/probes.hpp"

#include <algorithm>
#include <utility>

namespace streamhub::manager {
namespace {

constexpr Duration shortest_window = std::chrono::seconds(1);

Duration mean(Duration total, std::uint64_t count) {
  return count == 0 ? Duration::zero() : total / static_cast<Duration::rep>(count);
}

}  // namespace

void Meter::add(Usage usage) {
  if (usage.uptime - newer_.uptime >= shortest_window) older_ = std::exchange(newer_, usage);
  latest_ = std::move(usage);
}

Loads Meter::loads() const {
  const double seconds = std::max(to_seconds(latest_.uptime - older_.uptime), 1e-3);
  const auto share = [&](Duration used) { return std::clamp(to_seconds(used) / seconds / latest_.cores, 0.0, 1.0); };
  // Counters start again when a slice comes back, and with a new generation.
  const auto rate = [&](std::uint64_t now, std::uint64_t before) {
    return static_cast<double>(now >= before ? now - before : now) / seconds;
  };
  Loads loads;
  Duration queueing{};
  std::uint64_t batches = 0;
  for (const auto& [slice, probe] : latest_.slices) {
    const auto earlier = older_.slices.find(slice);
    const bool goes_on = earlier != older_.slices.end() && earlier->second.batches_in <= probe.batches_in &&
                         earlier->second.queueing <= probe.queueing;
    const engine::Probe before = goes_on ? earlier->second : engine::Probe();
    queueing += probe.queueing - before.queueing;
    batches += probe.batches_in - before.batches_in;
    loads.slices[slice] = {share(probe.busy - before.busy), probe.holdings.bytes,
                           rate(probe.network_bytes, before.network_bytes),
                           mean(probe.queueing - before.queueing, probe.batches_in - before.batches_in)};
  }
  loads.host = {share(latest_.cpu - older_.cpu), latest_.memory_bytes,
                rate(latest_.network_bytes, older_.network_bytes), mean(queueing, batches)};
  return loads;
}

}  // namespace streamhub::manager
