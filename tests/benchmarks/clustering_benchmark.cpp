// What the placement of subscriptions does to the matching time of all partitions together.

#include <algorithm>
#include <array>

#include "libcluster/clustering.hpp"
#include "tests/benchmarks/measuring.hpp"

namespace streamhub::benchmarks {
namespace {

constexpr std::array clusterings{"hash", "kmeans", "esp"};
constexpr int rounds = 5;

/// The filters of each partition.
using Placement = std::vector<std::vector<std::string>>;
using Libraries = std::vector<std::unique_ptr<filter::Library>>;

Placement place(std::string_view name, std::uint16_t partitions, const std::vector<std::string>& filters) {
  const auto clustering = cluster::make_clustering(name, partitions).value();
  Placement placement(partitions);
  for (std::size_t id = 0; id < filters.size(); ++id) {
    placement[clustering->place(filter::SubscriptionId{id}, filters[id])].push_back(filters[id]);
  }
  return placement;
}

/// Each batch goes through every partition in turn, as in a server, so the partitions compete for the caches.
double microseconds_per_event(const Libraries& partitions, const Traffic& traffic) {
  filter::Matches matches;
  std::size_t events = 0;
  const double seconds = cpu_seconds([&] {
    for (const EventBatch& batch : traffic.batches()) {
      events += batch.size();
      for (const auto& library : partitions) {
        matches.clear();
        library->match(batch, matches);
      }
    }
  });
  return seconds * 1e6 / static_cast<double>(events);
}

/// The clusterings take turns, so that a busy spell of the machine falls on all, and each one's best round counts.
void time_matching(std::string_view library, const std::vector<Placement>& placements, const Traffic& traffic,
                   benchmark::UserCounters& figures) {
  std::vector<Libraries> loaded(placements.size());
  for (std::size_t which = 0; which < placements.size(); ++which) {
    for (const auto& filters : placements[which]) loaded[which].push_back(load_library(library, filters));
  }
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t which = 0; which < placements.size(); ++which) {
      const double time = microseconds_per_event(loaded[which], traffic);
      double& best = figures[fmt::format("{}_{}_us", clusterings.at(which), library)].value;
      if (round == 0 || time < best) best = time;
    }
  }
}

Result<benchmark::UserCounters> measure_clusterings(std::string_view workload_name, std::uint16_t partitions) {
  const auto workload = tools::make_workload(workload_name, 1).value();
  const std::vector<std::string> filters = draw_filters(*workload, scale().subscriptions);
  const auto count = static_cast<double>(filters.size());
  benchmark::UserCounters figures;
  std::vector<Placement> placements;
  for (const std::string name : clusterings) {
    figures[name + "_placing_us"] =
        cpu_seconds([&] { placements.push_back(place(name, partitions, filters)); }) * 1e6 / count;
    const std::size_t largest = std::ranges::max_element(placements.back(), {}, std::ranges::size)->size();
    figures[name + "_imbalance"] = static_cast<double>(largest * partitions) / count;
  }
  const auto next_event = [&] { return workload->event(); };
  time_matching("counting", placements, Traffic(next_event, 128), figures);
  time_matching("index", placements, Traffic(next_event, 2560), figures);
  return figures;
}

}  // namespace

void add_clustering_benchmarks() {
  for (const std::string workload : {"quotes", "ranges", "targeting", "boxes"}) {
    for (const std::uint16_t partitions : std::initializer_list<std::uint16_t>{4, 16}) {
      if (partitions > 4 && workload != "quotes") continue;
      add_benchmark(fmt::format("clustering/{}/{}", workload, partitions),
                    [=] { return measure_clusterings(workload, partitions); });
    }
  }
}

}  // namespace streamhub::benchmarks
