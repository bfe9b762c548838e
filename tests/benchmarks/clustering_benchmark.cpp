// What the placement of subscriptions does to the matching time of all partitions together.

#include <algorithm>

#include "libcluster/clustering.hpp"
#include "tests/benchmarks/measuring.hpp"

namespace streamhub::benchmarks {
namespace {

using Partitions = std::vector<std::vector<std::string>>;

/// Each partition matches the same events, as each M slice does.
double total_matching_time(std::string_view library_name, const Partitions& partitions, const Traffic& traffic) {
  double seconds = 0;
  filter::Matches matches;
  for (const std::vector<std::string>& filters : partitions) {
    const auto library = load_library(library_name, filters);
    seconds += cpu_seconds([&] {
      for (const EventBatch& batch : traffic.batches()) {
        matches.clear();
        library->match(batch, matches);
      }
    });
  }
  std::size_t events = 0;
  for (const EventBatch& batch : traffic.batches()) events += batch.size();
  return seconds * 1e6 / static_cast<double>(events);
}

Result<benchmark::UserCounters> measure_clustering(std::string_view workload_name, std::uint16_t count,
                                                   std::string_view name) {
  const auto clustering = cluster::make_clustering(name, count);
  if (!clustering) return clustering.error();
  const auto workload = tools::make_workload(workload_name, 1).value();
  const std::vector<std::string> filters = draw_filters(*workload, scale().subscriptions);

  Partitions partitions(count);
  for (std::size_t id = 0; id < filters.size(); ++id) {
    partitions[(*clustering)->place(filter::SubscriptionId{id}, filters[id])].push_back(filters[id]);
  }
  const std::size_t largest = std::ranges::max_element(partitions, {}, std::ranges::size)->size();
  const auto next_event = [&] { return workload->event(); };
  return benchmark::UserCounters{
      {"imbalance", static_cast<double>(largest * count) / static_cast<double>(filters.size())},
      {"counting_us", total_matching_time("counting", partitions, Traffic(next_event, 512))},
      {"index_us", total_matching_time("index", partitions, Traffic(next_event, 10'240))}};
}

}  // namespace

void add_clustering_benchmarks() {
  for (const std::string workload : {"quotes", "boxes"}) {
    for (const std::uint16_t partitions : std::initializer_list<std::uint16_t>{4, 16}) {
      for (const std::string name : {"hash", "kmeans", "esp"}) {
        add_benchmark(fmt::format("clustering/{}/{}/{}", workload, partitions, name),
                      [=] { return measure_clustering(workload, partitions, name); });
      }
    }
  }
}

}  // namespace streamhub::benchmarks
