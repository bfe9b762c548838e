#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <boost/dynamic_bitset.hpp>

#include "tools/workloads/workload.hpp"

namespace streamhub::tools {

/// Counts the events that a subscription matches, to check the filtering libraries. It shares nothing with them: it
/// reads predicates, not filters, and indexes the events, not the subscriptions. Each predicate gives a set of events,
/// and the answer is the size of their intersection.
///
/// It covers what workloads use: an attribute holds only texts, or only numbers that a double represents exactly.
class Oracle {
 public:
  explicit Oracle(std::span<const Event> events);

  [[nodiscard]] std::size_t count_matches(const Predicates& predicates) const;

 private:
  using Key = std::variant<double, std::string>;
  using Events = boost::dynamic_bitset<>;

  /// The events that have one attribute.
  struct Column {
    std::map<Key, Events> up_to;  ///< For each value that occurs, those with that value or a smaller one.
    Events none;

    [[nodiscard]] const Events& below(const Key& key) const { return before(up_to.lower_bound(key)); }
    [[nodiscard]] const Events& at_most(const Key& key) const { return before(up_to.upper_bound(key)); }
    [[nodiscard]] const Events& all() const { return before(up_to.end()); }
    [[nodiscard]] const Events& before(std::map<Key, Events>::const_iterator place) const;
    [[nodiscard]] Events satisfying(const Predicate& predicate) const;
  };

  static Key key_of(const Value& value);

  std::size_t event_count_;
  std::map<std::string, Column> columns_;
};

}  // namespace streamhub::tools
