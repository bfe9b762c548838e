#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "libfilter/counting/predicate_list.hpp"

namespace streamhub::filter::counting {

/// How many clauses of each conjunction the present event has satisfied. A counter from an earlier event's epoch
/// stands for zero, so nothing is cleared between events.
class Counters {
 public:
  void begin_event(std::size_t conjunctions) {
    if (counters_.size() < conjunctions) counters_.resize(conjunctions);
    if (++epoch_ == 0) std::ranges::fill(counters_, Counter());
    complete_.clear();
  }

  /// The event satisfies this predicate.
  void count(const Predicate& predicate) {
    const std::uint32_t epoch = epoch_;
    for (const Use& use : predicate.uses) {
      Counter& counter = counters_[use.conjunction];
      // A product, since a branch on the epoch could not be predicted.
      counter = {epoch, (counter.satisfied * static_cast<std::uint32_t>(counter.epoch == epoch)) + 1};
      if (counter.satisfied == use.needed) complete_.push_back(use.conjunction);
    }
  }

  /// The conjunctions whose count is full, each once.
  [[nodiscard]] std::span<const ConjunctionId> complete() const { return complete_; }

 private:
  struct Counter {
    std::uint32_t epoch = 0;
    std::uint32_t satisfied = 0;
  };

  std::vector<Counter> counters_;
  std::vector<ConjunctionId> complete_;
  std::uint32_t epoch_ = 0;
};

}  // namespace streamhub::filter::counting
