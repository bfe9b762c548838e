#include "libfilter/index/index_library.hpp"

#include <algorithm>

#include "libfilter/index/sieve.hpp"
#include "libfilter/language/evaluator.hpp"

namespace streamhub::filter::index {
namespace {

/// What matching needs beside the index. Each thread keeps its own, so that matching allocates nothing.
struct Scratch {
  EventKeys event;
  std::vector<const Cell*> cells;
  Candidates doubtful;
  Candidates indecisive;
};

/// Rows lie all over memory. Asking for them early lets the misses overlap.
void check_rows(Scratch& scratch, Matches& matches) {
  for (const Candidate& candidate : scratch.doubtful) __builtin_prefetch(candidate.member->tests);
  for (const Candidate& candidate : scratch.doubtful) {
    if (!passes(candidate.member->row(), scratch.event)) continue;
    if (candidate.member->decisive != 0) {
      matches.add(candidate.id);
    } else {
      scratch.indecisive.push_back(candidate);
    }
  }
  scratch.doubtful.clear();
}

/// Decides each subscription once, however many of its members passed.
void decide(Candidates& passed, const EventBatch& events, std::size_t event, Matches& matches) {
  std::ranges::sort(passed, {}, &Candidate::id);
  for (auto next = passed.begin(); next != passed.end();) {
    const Candidate first = *next;
    bool exact = false;
    for (; next != passed.end() && next->id == first.id; ++next) exact = exact || next->member->alternative->exact;
    if (exact || holds(*first.member->alternative->subscription->residual, events, event)) matches.add(first.id);
  }
  passed.clear();
}

}  // namespace

void IndexLibrary::insert(SubscriptionId id, std::string_view filter, Expression parsed) {
  Subscription& subscription = *(subscriptions_[id] = std::make_unique<Subscription>());
  subscription.filter = filter;
  const NormalForm form = normalise(parsed, vocabulary_, subscription.words);
  subscription.alternatives.reserve(form.size());
  for (const Conjunction& conjunction : form) {
    const Clause* const anchors = selectivity_.choose(conjunction);
    Alternative& alternative = subscription.alternatives.emplace_back();
    alternative.subscription = &subscription;
    alternative.exact = conjunction.exact;
    for (const Clause& clause : conjunction.clauses) {
      if (&clause == anchors) continue;
      if (has_one_key(clause.feature)) {
        append(alternative.tests, clause);
      } else {
        alternative.exact = false;
      }
    }
    alternative.tests.shrink_to_fit();
    const bool found_once =
        form.size() == 1 && (anchors == nullptr || has_one_key(anchors->feature) || anchors->keys.size() == 1);
    cells_.file(alternative, id, alternative.exact && found_once, anchors, vocabulary_);
  }
  if (!std::ranges::all_of(subscription.alternatives, &Alternative::exact)) {
    subscription.residual = std::make_unique<Expression>(std::move(parsed));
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
  thread_local Scratch scratch;
  scratch.event.begin_batch(vocabulary_, events);
  const std::size_t first_sample = selectivity_.first_to_sample(events.size());
  for (std::size_t event = 0; event < events.size(); ++event) {
    scratch.event.load(event);
    if (event % Selectivity::interval == first_sample) selectivity_.sample(scratch.event, vocabulary_);
    Signature has = 0;
    for (const auto& present : scratch.event.present()) has |= signature_of(present.attribute);

    scratch.cells.clear();
    cells_.find(scratch.event, vocabulary_, scratch.cells);
    for (const Cell* cell : scratch.cells) {
      for (const Block& block : cell->blocks) sift(block, scratch.event, has, matches, scratch.doubtful);
    }
    check_rows(scratch, matches);
    decide(scratch.indecisive, events, event, matches);
    matches.end_event();
  }
}

void IndexLibrary::for_each(const Visitor& visit) const {
  for (const auto& [id, subscription] : subscriptions_) visit(id, subscription->filter);
}

}  // namespace streamhub::filter::index
