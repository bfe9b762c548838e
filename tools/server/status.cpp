#include "tools/server/status.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "libfilter/event/event.hpp"
#include "tools/cli/process.hpp"

namespace streamhub::tools {
namespace {

using operators::DccpCounters;
using operators::Topology;

constexpr std::string_view host_name = "local";

constexpr std::array<std::pair<std::string_view, std::uint64_t DccpCounters::*>, 18> counter_names = {{
    {"connections", &DccpCounters::connections},
    {"publications", &DccpCounters::publications},
    {"notifications", &DccpCounters::notifications},
    {"filter_bytes", &DccpCounters::filter_bytes},
    {"frame_memory_bytes", &DccpCounters::frame_memory_bytes},
    {"publisher_memory_bytes", &DccpCounters::publisher_memory_bytes},
    {"subscriber_memory_bytes", &DccpCounters::subscriber_memory_bytes},
    {"spill_bytes", &DccpCounters::spill_bytes},
    {"repeat_marks", &DccpCounters::repeat_marks},
    {"repeats_dropped", &DccpCounters::repeats_dropped},
    {"marks_evicted", &DccpCounters::marks_evicted},
    {"connections_refused", &DccpCounters::connections_refused},
    {"changes_refused", &DccpCounters::changes_refused},
    {"protocol_errors", &DccpCounters::protocol_errors},
    {"reads_paused", &DccpCounters::reads_paused},
    {"batches_blocked", &DccpCounters::batches_blocked},
    {"block_timeouts", &DccpCounters::block_timeouts},
    {"slow_disconnects", &DccpCounters::slow_disconnects},
}};

double rounded(double number) { return std::round(number * 1000) / 1000; }

void add_slice(Event& status, const Topology& topology, const engine::Graph& graph, engine::SliceId slice,
               const engine::Probe& probe) {
  const bool is_m = slice.op > Topology::ep;
  status.begin_object()
      .add("id", graph.name_of(slice))
      .add("operator", is_m ? "m" : graph[slice.op].name)
      .add("host", host_name);
  if (is_m) {
    status.add("library", topology.library_of(slice.op))
        .add("partition", topology.partition_of(slice))
        .add("subscriptions", probe.holdings.items)
        .add("keys_lost", probe.holdings.evictions);
  }
  status.add("busy_seconds", rounded(to_seconds(probe.busy)))
      .add("queueing_seconds", rounded(to_seconds(probe.queueing)))
      .add("batches_in", probe.batches_in)
      .add("bytes_in", probe.bytes_in)
      .add("bytes_out", probe.bytes_out)
      .add("queued", probe.queued)
      .add("credit_stalls", probe.credit_stalls)
      .end();
}

}  // namespace

std::string StatusReporter::report(const Topology& topology, const engine::Graph& graph, const engine::Runtime& runtime,
                                   const DccpCounters& counters) {
  const Time now = Clock::now();
  Event status{{"manager", {}},
               {"subscriptions", counters.subscriptions},
               {"uptime_seconds", rounded(to_seconds(now - started_))}};
  status.begin_array("hosts")
      .begin_object()
      .add("name", host_name)
      .add("cpu", rounded(cpu_share(now)))
      .add("cpu_seconds", static_cast<double>(std::clock()) / CLOCKS_PER_SEC)
      .add("memory_bytes", resident_bytes())
      .end()
      .end();
  status.begin_array("slices");
  std::vector<engine::SliceId> slices = graph.slices();
  std::ranges::stable_partition(slices, [](engine::SliceId slice) { return slice.op != Topology::ep; });
  for (const engine::SliceId slice : slices) {
    if (!graph.is_gateway(slice.op)) add_slice(status, topology, graph, slice, runtime.probe(slice));
  }
  status.end().begin_object("counters");
  for (const auto& [name, counter] : counter_names) status.add(name, counters.*counter);
  return status.end().view().json();
}

double StatusReporter::cpu_share(Time now) {
  const Reading reading{now};
  if (now - newer_.wall >= std::chrono::seconds(1)) older_ = std::exchange(newer_, reading);
  const double used = static_cast<double>(reading.cpu - older_.cpu) / CLOCKS_PER_SEC;
  return std::min(1.0, used / to_seconds(now - older_.wall) / static_cast<double>(engine::usable_cores()));
}

}  // namespace streamhub::tools
