#include "tests/benchmarks/measuring.hpp"

#include <algorithm>
#include <array>

#include "libfilter/batch_size.hpp"
#include "libfilter/index/sieve.hpp"
#include "tools/cli/process.hpp"

namespace streamhub::benchmarks {

Scale& scale() {
  static Scale instance;
  return instance;
}

void add_benchmark(const std::string& name, const std::function<Result<benchmark::UserCounters>()>& measure) {
  const auto run = [measure](benchmark::State& state) {
    for ([[maybe_unused]] const auto once : state) {
      const auto counters = measure();
      if (counters) state.counters = *counters;
      if (!counters) state.SkipWithError(counters.error().message.c_str());
    }
    state.SetLabel(std::string(filter::index::simd_target()));
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->Unit(benchmark::kSecond);
}

double cpu_seconds(const std::function<void()>& work) {
  const Duration start = tools::thread_cpu_time();
  work();
  return to_seconds(tools::thread_cpu_time() - start);
}

Traffic::Traffic(const std::function<Event()>& next, std::size_t events) {
  while (events_.size() < events) {
    if (events_.size() % filter::largest_batch_size == 0) batches_.emplace_back();
    batches_.back().add(events_.emplace_back(next()).view().bytes()).value();
  }
}

std::vector<std::string> draw_filters(tools::Workload& workload, std::size_t count) {
  std::vector<std::string> filters(count);
  for (std::string& filter : filters) filter = tools::to_filter(workload.subscription());
  return filters;
}

std::unique_ptr<filter::Library> load_library(std::string_view name, std::span<const std::string> filters) {
  auto library = filter::make_library(name).value();
  for (std::size_t id = 0; id < filters.size(); ++id) library->add(filter::SubscriptionId{id}, filters[id]).value();
  return library;
}

std::size_t count_matches(const filter::Library& library, const EventBatch& events) {
  filter::Matches matches;
  library.match(events, matches);
  return matches.all().size();
}

double matching_time(const filter::Library& library, const Traffic& traffic,
                     const std::function<void(double)>& between_batches) {
  std::array<double, 3> samples{};
  filter::Matches matches;
  std::size_t turn = 0;
  for (double& sample : samples) {
    double seconds = 0;
    double latest = 0;
    std::size_t events = 0;
    while (seconds < scale().sample_seconds) {
      const EventBatch& batch = traffic.batches()[turn++ % traffic.batches().size()];
      latest = cpu_seconds([&] {
        if (between_batches) between_batches(latest);
        matches.clear();
        library.match(batch, matches);
      });
      seconds += latest;
      events += batch.size();
    }
    sample = seconds * 1e6 / static_cast<double>(events);
  }
  std::ranges::sort(samples);
  return samples[1];
}

}  // namespace streamhub::benchmarks
