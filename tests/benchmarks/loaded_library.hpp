#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "libfilter/batch_size.hpp"
#include "libfilter/library.hpp"
#include "tools/cli/process.hpp"
#include "tools/workloads/workload.hpp"

namespace streamhub {

inline double cpu_seconds(const std::function<void()>& work) {
  const Duration start = tools::thread_cpu_time();
  work();
  return to_seconds(tools::thread_cpu_time() - start);
}

/// Events, decoded into batches of the size that the server uses.
class EventBatches {
 public:
  EventBatches(std::size_t count, const std::function<Event()>& next) {
    while (events_.size() < count) {
      if (events_.size() % filter::largest_batch_size == 0) batches_.emplace_back();
      batches_.back().add(events_.emplace_back(next()).view().bytes()).value();
    }
  }

  [[nodiscard]] const std::vector<EventBatch>& batches() const { return batches_; }

 private:
  std::deque<Event> events_;
  std::vector<EventBatch> batches_;
};

inline std::vector<std::string> filters_of(tools::Workload& workload, std::size_t count) {
  std::vector<std::string> filters(count);
  for (std::string& filter : filters) filter = tools::to_filter(workload.subscription());
  return filters;
}

/// Each filter's id is its position.
inline std::unique_ptr<filter::Library> load_library(std::string_view name, const std::vector<std::string>& filters) {
  auto library = filter::make_library(name).value();
  for (std::size_t id = 0; id < filters.size(); ++id) library->add(filter::SubscriptionId{id}, filters[id]).value();
  return library;
}

struct MatchRun {
  double microseconds_per_event = 0;
  double matches_per_event = 0;
};

inline MatchRun time_matching(const filter::Library& library, std::span<const EventBatch> batches) {
  filter::Matches matches;
  double events = 0;
  double found = 0;
  const double seconds = cpu_seconds([&] {
    for (const EventBatch& batch : batches) {
      matches.clear();
      library.match(batch, matches);
      events += static_cast<double>(batch.size());
      found += static_cast<double>(matches.all().size());
    }
  });
  return {seconds * 1e6 / events, found / events};
}

}  // namespace streamhub
