#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "libfilter/normal_form/keys.hpp"

namespace streamhub::filter::counting {

using ConjunctionId = std::uint32_t;

/// A conjunction's use of a predicate.
struct Use {
  ConjunctionId conjunction = 0;
  std::uint32_t needed = 0;  ///< The conjunction's number of clauses, copied here to save a cache miss per count.
  std::uint32_t link = 0;    ///< Which of the conjunction's links points back here.
};

/// One test of a feature, shared by all the conjunctions that make it.
struct Predicate {
  KeyRange keys;
  boost::container::small_vector<Use, 1> uses;
};

/// Predicates sorted by their first key, then by their last. They lie in short chunks, so that a traversal reads
/// memory in order and a change moves only a few of them. A change ends the life of every reference.
class PredicateList {
 public:
  Predicate& find_or_add(KeyRange keys);

  /// The predicate must be there.
  void erase(KeyRange keys);

  /// Visits the predicates in order, from the first that is not before `start`, while `visit` returns true.
  void traverse(KeyRange start, auto visit) const {
    for (auto [chunk, offset] = locate(start); chunk < chunks_.size(); ++chunk, offset = 0) {
      for (const Predicate& predicate : std::span(chunks_[chunk]).subspan(offset)) {
        if (!visit(predicate)) return;
      }
    }
  }

 private:
  using Chunk = std::vector<Predicate>;

  struct Place {
    std::size_t chunk = 0;
    std::size_t offset = 0;
  };

  /// Where these keys are or belong.
  [[nodiscard]] Place locate(KeyRange keys) const;

  std::vector<Chunk> chunks_;  // none is empty
};

}  // namespace streamhub::filter::counting
