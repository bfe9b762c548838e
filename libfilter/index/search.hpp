#pragma once

#include <cstddef>
#include <vector>

#include "libfilter/index/cells.hpp"
#include "libfilter/index/selectivity.hpp"
#include "libfilter/index/sieve.hpp"

namespace streamhub::filter::index {

/// Matches batches against an index. It holds only scratch memory, so each thread needs one, for any index.
///
/// The index is far larger than the processor's caches, so the events of a batch go through each step together: they
/// share the blocks that many of them visit, and wait for memory at the same time rather than in turn.
class Search {
 public:
  struct Index {
    const Vocabulary& vocabulary;
    const Cells& cells;
    const Selectivity& selectivity;
  };

  void match(const Index& index, const EventBatch& events, Matches& matches);

 private:
  /// One part of a batch, at most as large as `keys_`.
  struct Group {
    const EventBatch& events;
    std::size_t first;
    std::size_t size;
  };

  void find_cells(const Index& index, const Group& group);
  void visit_small_cells(const Group& group);
  void visit_large_cells(const Group& group);
  void visit(const Block& block, std::uint32_t event, const Group& group);
  void finish_visits(const Group& group);
  void check_rows(const Group& group);
  void on_passed(const Candidate& candidate, const Group& group);
  void evaluate_residuals(const Group& group);
  void collect(std::size_t events, Matches& matches);

  std::vector<EventKeys> keys_;
  std::vector<const Cell*> cells_;
  std::vector<std::pair<const Cell*, std::uint32_t>> visitors_;
  std::vector<std::uint32_t> events_;
  Buffer<Visit> visits_;
  Buffer<Candidate> unevaluated_;                                    // inexact, and perhaps found several times
  std::vector<std::pair<std::uint32_t, SubscriptionId>> repeating_;  // matches, perhaps found several times
  Findings findings_;
};

}  // namespace streamhub::filter::index
