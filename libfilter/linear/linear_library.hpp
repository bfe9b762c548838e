#pragma once

#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "libfilter/language/language_library.hpp"

namespace streamhub::filter {

/// Evaluates every filter for every event. It is the obvious reference that the others are tested against.
class LinearLibrary final : public LanguageLibrary {
 public:
  using LanguageLibrary::LanguageLibrary;

  bool remove(SubscriptionId id) override;
  [[nodiscard]] bool contains(SubscriptionId id) const override { return positions_.contains(id); }
  [[nodiscard]] std::size_t size() const override { return subscriptions_.size(); }
  [[nodiscard]] std::optional<std::string_view> filter_of(SubscriptionId id) const override;
  void match(const EventBatch& events, Matches& matches) const override;

 private:
  struct Subscription {
    SubscriptionId id;
    std::string filter;
    Expression parsed;
  };

  void insert(SubscriptionId id, std::string_view filter, Expression parsed) override;
  void for_each(const Visitor& visit) const override;

  std::vector<Subscription> subscriptions_;
  boost::unordered_flat_map<SubscriptionId, std::size_t> positions_;
};

}  // namespace streamhub::filter
