// The counting algorithm of SIENA, which is the thesis's baseline. Its cost follows the satisfied predicates.
//
// 1. A filter is normalised to conjunctions of key ranges (normal_form/).
// 2. Equal predicates are stored once, with the conjunctions that use them (forwarding_table, predicate_list).
// 3. An event visits the predicates that it satisfies, and raises a counter for each of their conjunctions (counters).
// 4. A conjunction whose count is full is a match. An inexact one is first checked against the filter itself.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "libfilter/counting/forwarding_table.hpp"
#include "libfilter/language/language_library.hpp"

namespace streamhub::filter::counting {

class CountingLibrary final : public LanguageLibrary {
 public:
  using LanguageLibrary::LanguageLibrary;

  bool remove(SubscriptionId id) override;
  [[nodiscard]] bool contains(SubscriptionId id) const override { return subscriptions_.contains(id); }
  [[nodiscard]] std::size_t size() const override { return subscriptions_.size(); }
  [[nodiscard]] std::optional<std::string_view> filter_of(SubscriptionId id) const override;
  void match(const EventBatch& events, Matches& matches) const override;

 private:
  struct Subscription {
    std::string filter;
    std::unique_ptr<const Expression> residual;  ///< The parsed filter, kept only if some conjunction is inexact.
    boost::container::small_vector<ConjunctionId, 2> conjunctions;
    Vocabulary::Lease words;
  };

  /// What a conjunction's full count means.
  struct Verdict {
    SubscriptionId id{};
    bool exact = false;  ///< The filter holds.
    bool alone = false;  ///< No other conjunction can report the same subscription.
  };

  void insert(SubscriptionId id, std::string_view filter, Expression parsed) override;
  void for_each(const Visitor& visit) const override;

  /// Decides each subscription once, however many of its conjunctions are complete.
  void decide(std::vector<Verdict>& verdicts, const EventBatch& events, std::size_t event, Matches& matches) const;

  Vocabulary vocabulary_;
  ForwardingTable table_;
  std::vector<Verdict> verdicts_;  // by conjunction
  boost::unordered_flat_map<SubscriptionId, std::unique_ptr<Subscription>> subscriptions_;
};

}  // namespace streamhub::filter::counting
