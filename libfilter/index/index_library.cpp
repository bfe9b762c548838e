#include "libfilter/index/index_library.hpp"

#include <algorithm>

#include "libfilter/index/search.hpp"

namespace streamhub::filter::index {
namespace {

/// Fills in the alternative's tests, which are the clauses that remain beside the anchors.
Member make_member(Alternative& alternative, const Conjunction& conjunction, const Clause* anchors) {
  Member member{.alternative = &alternative};
  member.inexact = conjunction.exact ? 0 : 1;
  member.repeats = anchors != nullptr && !has_one_key(anchors->feature) && anchors->keys.size() > 1 ? 1 : 0;
  boost::container::small_vector<Test, 32> tests;
  for (const Clause& clause : conjunction.clauses) {
    if (&clause == anchors) continue;
    if (!has_one_key(clause.feature)) {
      member.inexact = 1;
      continue;
    }
    const auto ranges = static_cast<std::uint32_t>(clause.keys.size());
    for (const KeyRange& range : clause.keys) tests.push_back({range.first, range.last, clause.feature, ranges});
  }
  if (!tests.empty()) alternative.tests = std::make_unique<Test[]>(tests.size());
  std::ranges::copy(tests, alternative.tests.get());
  member.tests = alternative.tests.get();
  member.test_count = static_cast<std::uint32_t>(tests.size());
  return member;
}

Search& thread_search() {
  static thread_local Search search;
  return search;
}

}  // namespace

void IndexLibrary::insert(SubscriptionId id, std::string_view filter, Expression parsed) {
  Subscription& subscription = *(subscriptions_[id] = std::make_unique<Subscription>());
  subscription.filter = filter;
  const NormalForm form = normalise(parsed, vocabulary_, subscription.words);
  subscription.alternatives.reserve(form.size());
  for (const Conjunction& conjunction : form) {
    const Clause* const anchors = selectivity_.choose(conjunction);
    Member member = make_member(subscription.alternatives.emplace_back(), conjunction, anchors);
    if (form.size() > 1) member.repeats = 1;
    if (member.inexact != 0) {
      if (!subscription.residual) subscription.residual = std::make_unique<Expression>(std::exchange(parsed, {Not{}}));
      member.alternative->residual = subscription.residual.get();
    }
    cells_.file(id, member, anchors, vocabulary_);
  }
}

bool IndexLibrary::remove(SubscriptionId id) {
  const auto found = subscriptions_.find(id);
  if (found == subscriptions_.end()) return false;
  for (Alternative& alternative : found->second->alternatives) cells_.unfile(alternative, vocabulary_);
  vocabulary_.release(found->second->words);
  subscriptions_.erase(found);
  return true;
}

void IndexLibrary::match(const EventBatch& events, Matches& matches) const {
  thread_search().match({vocabulary_, cells_, selectivity_}, events, matches);
}

std::optional<std::string_view> IndexLibrary::filter_of(SubscriptionId id) const {
  const auto found = subscriptions_.find(id);
  if (found == subscriptions_.end()) return std::nullopt;
  return found->second->filter;
}

void IndexLibrary::for_each(const Visitor& visit) const {
  for (const auto& [id, subscription] : subscriptions_) visit(id, subscription->filter);
}

}  // namespace streamhub::filter::index
