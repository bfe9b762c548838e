// The default library. Its cost follows the subscriptions that nearly match, not all that there are.
//
// 1. A filter is normalised to conjunctions of key ranges (normal_form/).
// 2. Each conjunction is filed in the cells of its most selective equality, list or prefix (cells, selectivity), so an
//    event visits a few cells only.
// 3. In a cell, bit vectors over buckets of each feature accept or reject most members at once (block, column, sieve).
// 4. The rest are checked against their ranges (row), and inexact ones against the filter itself.

#pragma once

#include <memory>
#include <string>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "libfilter/index/cells.hpp"
#include "libfilter/index/selectivity.hpp"
#include "libfilter/language/language_library.hpp"

namespace streamhub::filter::index {

struct Subscription {
  std::string filter;
  std::unique_ptr<const Expression> residual;  ///< The parsed filter, kept only if some alternative is inexact.
  boost::container::small_vector<Alternative, 1> alternatives;
  Vocabulary::Lease words;
};

class IndexLibrary final : public LanguageLibrary {
 public:
  using LanguageLibrary::LanguageLibrary;

  bool remove(SubscriptionId id) override;
  [[nodiscard]] bool contains(SubscriptionId id) const override { return subscriptions_.contains(id); }
  [[nodiscard]] std::size_t size() const override { return subscriptions_.size(); }
  [[nodiscard]] std::optional<std::string_view> filter_of(SubscriptionId id) const override;
  void match(const EventBatch& events, Matches& matches) const override;

 private:
  void insert(SubscriptionId id, std::string_view filter, Expression parsed) override;
  void for_each(const Visitor& visit) const override;

  Vocabulary vocabulary_;
  Cells cells_;
  Selectivity selectivity_;
  boost::unordered_flat_map<SubscriptionId, std::unique_ptr<Subscription>> subscriptions_;
};

}  // namespace streamhub::filter::index
