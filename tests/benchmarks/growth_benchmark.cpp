// What ten times the subscriptions cost `index`.

#include "tests/benchmarks/measuring.hpp"

namespace streamhub::benchmarks {
namespace {

benchmark::UserCounters measure_growth(std::string_view name) {
  const auto workload = tools::make_workload(name, 1).value();
  const std::vector<std::string> filters = draw_filters(*workload, 10 * scale().subscriptions);
  const Traffic traffic([&] { return workload->event(); });

  benchmark::UserCounters counters;
  const auto measure = [&](const std::string& size, std::size_t count) {
    std::unique_ptr<filter::Library> index;
    counters[size + "_load_seconds"] =
        cpu_seconds([&] { index = load_library("index", std::span(filters).first(count)); });
    counters[size + "_us"] = matching_time(*index, traffic);
  };
  measure("small", scale().subscriptions);
  measure("large", filters.size());
  return counters;
}

}  // namespace

void add_growth_benchmarks() {
  for (const std::string name : {"quotes", "ranges", "targeting"}) {
    add_benchmark("growth/" + name, [name] { return measure_growth(name); });
  }
}

}  // namespace streamhub::benchmarks
