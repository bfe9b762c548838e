#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "libfilter/index/block.hpp"

namespace streamhub::filter::index {

/// A key of a feature.
using Anchor = std::pair<Feature, Key>;

/// The conjunctions that only events with one anchor can match. Its members are dense: every block but the last is
/// full.
struct Cell {
  boost::container::small_vector<Block, 1> blocks;
  Anchor anchor;
};

/// One conjunction of a subscription, without the clause that it is filed under.
struct Alternative {
  struct Filing {
    Cell* cell;
    std::size_t position;
  };

  std::unique_ptr<Test[]> tests;
  boost::container::small_vector<Filing, 1> filings;
  const Expression* residual = nullptr;  ///< The whole filter, if the tests are not exact.
};

/// Finds the cells that an event must visit. Alternatives must not move while they are filed.
class Cells {
 public:
  /// Files the member under each key of `anchors`, or in the cell that every event visits if that is null.
  void file(SubscriptionId id, const Member& member, const Clause* anchors, const Vocabulary& vocabulary);
  void unfile(Alternative& alternative, const Vocabulary& vocabulary);

  /// Appends the event's cells, each once.
  void find(const EventKeys& event, const Vocabulary& vocabulary, std::vector<const Cell*>& found) const;

 private:
  /// Which lookups are worth making for an attribute.
  struct Usage {
    std::size_t value_cells = 0;
    std::size_t element_cells = 0;
    std::map<std::size_t, std::size_t> prefix_cells;  // by the length of the prefix
  };

  void count(const Anchor& anchor, bool added, const Vocabulary& vocabulary);
  void find(const Anchor& anchor, std::vector<const Cell*>& found) const;

  Cell shared_;
  boost::unordered_flat_map<Anchor, std::unique_ptr<Cell>> anchored_;
  std::vector<Usage> usage_;  // by attribute
};

}  // namespace streamhub::filter::index
