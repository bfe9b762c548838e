#include "libfilter/linear/linear_library.hpp"

#include "libfilter/language/evaluator.hpp"

namespace streamhub::filter {

void LinearLibrary::insert(SubscriptionId id, std::string_view filter, Expression parsed) {
  positions_[id] = subscriptions_.size();
  subscriptions_.push_back({id, std::string(filter), std::move(parsed)});
}

bool LinearLibrary::remove(SubscriptionId id) {
  if (!contains(id)) return false;
  const std::size_t position = positions_[id];
  positions_[subscriptions_.back().id] = position;
  positions_.erase(id);
  std::swap(subscriptions_[position], subscriptions_.back());
  subscriptions_.pop_back();
  return true;
}

void LinearLibrary::match(const EventBatch& events, Matches& matches) const {
  for (std::size_t event = 0; event < events.size(); ++event) {
    for (const Subscription& subscription : subscriptions_) {
      if (holds(subscription.parsed, events, event)) matches.add(subscription.id);
    }
    matches.end_event();
  }
}

std::optional<std::string_view> LinearLibrary::filter_of(SubscriptionId id) const {
  const auto found = positions_.find(id);
  if (found == positions_.end()) return std::nullopt;
  return subscriptions_[found->second].filter;
}

void LinearLibrary::for_each(const Visitor& visit) const {
  for (const Subscription& subscription : subscriptions_) visit(subscription.id, subscription.filter);
}

}  // namespace streamhub::filter
