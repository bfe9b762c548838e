// What the placement of subscriptions does to the matching time of all partitions together.

#include <algorithm>

#include "libcluster/clustering.hpp"
#include "tests/benchmarks/measuring.hpp"

namespace streamhub::benchmarks {
namespace {

using Partitions = std::vector<std::vector<std::string>>;

/// Each batch goes through every partition in turn, as in a server, so the partitions compete for the caches.
double total_matching_time(std::string_view library_name, const Partitions& partitions, const Traffic& traffic) {
  std::vector<std::unique_ptr<filter::Library>> libraries;
  for (const std::vector<std::string>& filters : partitions) libraries.push_back(load_library(library_name, filters));
  filter::Matches matches;
  const double seconds = cpu_seconds([&] {
    for (const EventBatch& batch : traffic.batches()) {
      for (const auto& library : libraries) {
        matches.clear();
        library->match(batch, matches);
      }
    }
  });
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
  const double placing = cpu_seconds([&] {
    for (std::size_t id = 0; id < filters.size(); ++id) {
      partitions[(*clustering)->place(filter::SubscriptionId{id}, filters[id])].push_back(filters[id]);
    }
  });
  const std::size_t largest = std::ranges::max_element(partitions, {}, std::ranges::size)->size();
  const auto next_event = [&] { return workload->event(); };
  return benchmark::UserCounters{
      {"placing_us", placing * 1e6 / static_cast<double>(filters.size())},
      {"imbalance", static_cast<double>(largest * count) / static_cast<double>(filters.size())},
      {"counting_us", total_matching_time("counting", partitions, Traffic(next_event, 256))},
      {"index_us", total_matching_time("index", partitions, Traffic(next_event, 10'240))}};
}

}  // namespace

void add_clustering_benchmarks() {
  for (const std::string workload : {"quotes", "ranges", "targeting", "boxes"}) {
    for (const std::uint16_t partitions : std::initializer_list<std::uint16_t>{4, 16}) {
      if (partitions > 4 && workload != "quotes") continue;
      for (const std::string name : {"hash", "kmeans", "esp"}) {
        add_benchmark(fmt::format("clustering/{}/{}/{}", workload, partitions, name),
                      [=] { return measure_clustering(workload, partitions, name); });
      }
    }
  }
}

}  // namespace streamhub::benchmarks
