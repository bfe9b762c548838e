#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "libfilter/counting/counters.hpp"
#include "libfilter/counting/predicate_list.hpp"
#include "libfilter/normal_form/event_keys.hpp"
#include "libfilter/normal_form/normal_form.hpp"

namespace streamhub::filter::counting {

/// The distinct predicates of all conjunctions: by feature, then by kind, then sorted by value.
///
/// Each key range of a clause is a predicate. The ranges do not overlap, so a clause counts at most once for each key
/// that the event has in its feature.
class ForwardingTable {
 public:
  /// Numbers are small, and are used again after a removal.
  ConjunctionId add(std::span<const Clause> clauses, const Vocabulary& vocabulary);
  void remove(ConjunctionId conjunction);

  /// Counts every predicate that the event satisfies.
  void count(const EventKeys& event, const Vocabulary& vocabulary, Counters& counters) const;

 private:
  /// The predicates on one feature.
  struct Column {
    PredicateList equal;
    PredicateList less;
    PredicateList greater;
    PredicateList between;
    std::size_t predicates = 0;
    std::size_t longest_prefix = 0;

    PredicateList& list_for(KeyRange keys);
    void count(Key key, Counters& counters) const;
  };

  /// Where one of a conjunction's uses is, so that removing it searches no list of uses.
  struct Link {
    KeyRange keys;
    Feature feature{};
    std::uint32_t position = 0;
  };

  void unlink(const Link& link);
  [[nodiscard]] const Column* find(AttributeId attribute, Aspect aspect) const;
  void count_attribute(const EventKeys::Present& present, const EventKeys& event, const Vocabulary& vocabulary,
                       Counters& counters) const;

  boost::unordered_flat_map<Feature, Column> columns_;
  boost::unordered_flat_set<Feature> tested_for_absence_;
  Predicate always_;                      // the one predicate of a conjunction without clauses
  std::vector<std::vector<Link>> links_;  // by conjunction
  std::vector<ConjunctionId> free_;
};

}  // namespace streamhub::filter::counting
