// `index` beside `linear`, on the same subscriptions and in the same run.

#include <benchmark/benchmark.h>

#include "libfilter/index/sieve.hpp"
#include "tests/benchmarks/loaded_library.hpp"

namespace streamhub {
namespace {

void index_against_linear(benchmark::State& state, std::string_view name) {
  const auto workload = tools::make_workload(name, 1).value();
  const std::vector<std::string> filters = filters_of(*workload, 100'000);
  const EventBatches events(20'480, [&] { return workload->event(); });
  const auto first_batch = std::span(events.batches()).first(1);
  const MatchRun linear = time_matching(*load_library("linear", filters), first_batch);
  const auto index = load_library("index", filters);
  if (time_matching(*index, first_batch).matches_per_event != linear.matches_per_event) {
    state.SkipWithError("the libraries disagree");
  }

  double microseconds = 0;
  for ([[maybe_unused]] const auto round : state)
    microseconds += time_matching(*index, events.batches()).microseconds_per_event;
  microseconds /= static_cast<double>(state.iterations());
  state.counters = {{"index_us", microseconds},
                    {"linear_us", linear.microseconds_per_event},
                    {"speedup", linear.microseconds_per_event / microseconds},
                    {"matches", linear.matches_per_event}};
  state.SetLabel(std::string(filter::index::simd_target()));
}

BENCHMARK_CAPTURE(index_against_linear, quotes, "quotes")->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(index_against_linear, ranges, "ranges")->Iterations(3)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(index_against_linear, targeting, "targeting")->Iterations(3)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(index_against_linear, boxes, "boxes")->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace streamhub

BENCHMARK_MAIN();
