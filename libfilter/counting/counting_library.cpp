#include "libfilter/counting/counting_library.hpp"

#include <algorithm>

#include "libfilter/language/evaluator.hpp"

namespace streamhub::filter::counting {
namespace {

/// An event can satisfy `'a' IN tags OR 'b' IN tags` twice, and so make up for another clause that it fails.
bool may_overcount(const Conjunction& conjunction) {
  const auto may_count_twice = [](const Clause& clause) {
    return !has_one_key(clause.feature) && clause.keys.size() > 1;
  };
  return conjunction.clauses.size() > 1 && std::ranges::any_of(conjunction.clauses, may_count_twice);
}

}  // namespace

void CountingLibrary::insert(SubscriptionId id, std::string_view filter, Expression parsed) {
  Subscription& subscription = *(subscriptions_[id] = std::make_unique<Subscription>());
  subscription.filter = filter;
  const NormalForm form = normalise(parsed, vocabulary_, subscription.words);
  bool all_exact = true;
  for (const Conjunction& conjunction : form) {
    const ConjunctionId number = subscription.conjunctions.emplace_back(table_.add(conjunction.clauses, vocabulary_));
    if (number >= verdicts_.size()) verdicts_.resize(number + 1);
    verdicts_[number] = {
        .id = id, .exact = conjunction.exact && !may_overcount(conjunction), .alone = form.size() == 1};
    all_exact = all_exact && verdicts_[number].exact;
  }
  if (!all_exact) subscription.residual = std::make_unique<Expression>(std::move(parsed));
}

bool CountingLibrary::remove(SubscriptionId id) {
  const auto found = subscriptions_.find(id);
  if (found == subscriptions_.end()) return false;
  for (const ConjunctionId conjunction : found->second->conjunctions) table_.remove(conjunction);
  vocabulary_.release(found->second->words);
  subscriptions_.erase(found);
  return true;
}

void CountingLibrary::match(const EventBatch& events, Matches& matches) const {
  // Each thread has its own, so that any number of them can match at once.
  static thread_local EventKeys keys;
  static thread_local Counters counters;
  static thread_local std::vector<Verdict> undecided;

  keys.begin_batch(vocabulary_, events);
  for (std::size_t event = 0; event < events.size(); ++event) {
    keys.load(event);
    table_.count(keys, vocabulary_, counters);
    undecided.clear();
    for (const ConjunctionId conjunction : counters.complete()) {
      if (const Verdict& verdict = verdicts_[conjunction]; verdict.exact && verdict.alone) {
        matches.add(verdict.id);
      } else {
        undecided.push_back(verdict);
      }
    }
    decide(undecided, events, event, matches);
    matches.end_event();
  }
}

void CountingLibrary::decide(std::vector<Verdict>& verdicts, const EventBatch& events, std::size_t event,
                             Matches& matches) const {
  std::ranges::sort(verdicts, {}, &Verdict::id);
  for (auto next = verdicts.begin(); next != verdicts.end();) {
    const SubscriptionId id = next->id;
    bool exact = false;
    for (; next != verdicts.end() && next->id == id; ++next) exact = exact || next->exact;
    if (exact || holds(*subscriptions_.at(id)->residual, events, event)) matches.add(id);
  }
}

std::optional<std::string_view> CountingLibrary::filter_of(SubscriptionId id) const {
  const auto found = subscriptions_.find(id);
  if (found == subscriptions_.end()) return std::nullopt;
  return found->second->filter;
}

void CountingLibrary::for_each(const Visitor& visit) const {
  for (const auto& [id, subscription] : subscriptions_) visit(id, subscription->filter);
}

}  // namespace streamhub::filter::counting
