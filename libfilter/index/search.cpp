#include "libfilter/index/search.hpp"

#include <algorithm>

#include "libfilter/index/sweep.hpp"
#include "libfilter/language/evaluator.hpp"

namespace streamhub::filter::index {
namespace {

/// An event's keys take room for every attribute of the vocabulary, so a huge vocabulary makes for smaller groups.
constexpr std::size_t most_attributes_per_group = std::size_t{64} * 1024;

/// Candidates are checked after this many visits, which bounds their list.
constexpr std::size_t visits_per_round = 256;

/// A list of matches that has grown beyond this gives its memory back.
constexpr std::size_t longest_list_kept = 32'768;

/// How many candidates ahead their memory is asked for.
constexpr std::size_t lookahead = 12;

}  // namespace

void Search::match(const Index& index, const EventBatch& events, Matches& matches) {
  if (events.size() == 0) return;
  const std::size_t fitting = most_attributes_per_group / (index.vocabulary.attribute_capacity() + 1);
  const std::size_t group_size = std::min(std::clamp<std::size_t>(fitting, 1, sweep_width), events.size());
  keys_.resize(std::max(keys_.size(), group_size));
  findings_.accepted.resize(keys_.size());
  keys_.front().begin_batch(index.vocabulary, events);
  for (std::size_t first = 0; first < events.size(); first += group_size) {
    const Group group{events, first, std::min(group_size, events.size() - first)};
    find_cells(index, group);
    visit_small_cells(group);
    visit_large_cells(group);
    finish_visits(group);
    collect(group.size, matches);
  }
}

void Search::find_cells(const Index& index, const Group& group) {
  visitors_.clear();
  const std::size_t first_sample = index.selectivity.first_to_sample(group.size);
  for (std::uint32_t event = 0; event < group.size; ++event) {
    keys_[event].load(keys_.front(), group.first + event);
    if (event % Selectivity::interval == first_sample) index.selectivity.sample(keys_[event], index.vocabulary);
    cells_.clear();
    index.cells.find(keys_[event], index.vocabulary, cells_);
    for (const Cell* cell : cells_) {
      __builtin_prefetch(cell);
      visitors_.emplace_back(cell, event);
    }
  }
}

/// Leaves the visitors of the large ones.
void Search::visit_small_cells(const Group& group) {
  auto kept = visitors_.begin();
  for (const auto& visitor : visitors_) {
    const auto& blocks = visitor.first->blocks;
    if (blocks.size() == 1 && blocks.front().size() < Block::smallest_boxed) {
      visit(blocks.front(), visitor.second, group);
    } else {
      *kept++ = visitor;
    }
  }
  visitors_.erase(kept, visitors_.end());
}

/// All visitors of a cell see one block before any sees the next.
void Search::visit_large_cells(const Group& group) {
  if (!std::ranges::is_sorted(visitors_)) std::ranges::sort(visitors_);
  for (auto next = visitors_.begin(); next != visitors_.end();) {
    const Cell* const cell = next->first;
    events_.clear();
    for (; next != visitors_.end() && next->first == cell; ++next) events_.push_back(next->second);
    for (const Block& block : cell->blocks) {
      if (is_worth_sweeping(block, events_.size())) {
        sweep(block, events_, keys_, findings_);
        finish_visits(group);
      } else {
        for (const std::uint32_t event : events_) visit(block, event, group);
      }
    }
  }
}

void Search::visit(const Block& block, std::uint32_t event, const Group& group) {
  // Filters that ask for nothing but their anchor, as topics do.
  if (block.columns().empty() && block.unsettled_count() == 0) {
    Buffer<SubscriptionId>& accepted = findings_.accepted[event];
    for (const SubscriptionId id : block.ids()) accepted.push_back(id);
    return;
  }
  visits_.push_back({&block, event});
  if (visits_.size() == visits_per_round) finish_visits(group);
}

void Search::finish_visits(const Group& group) {
  sift(visits_, keys_, findings_);
  visits_.clear();
  check_rows(group);
  evaluate_residuals(group);
}

void Search::check_rows(const Group& group) {
  Buffer<Candidate>& doubtful = findings_.doubtful;
  const std::size_t count = doubtful.size();
  for (std::size_t step = 0; step < count + (2 * lookahead); ++step) {
    if (step < count) __builtin_prefetch(&doubtful[step].member());
    if (step - lookahead < count) {
      const Candidate& soon = doubtful[step - lookahead];
      const Row row = soon.member().row();
      __builtin_prefetch(row.data());
      __builtin_prefetch(row.data() + (row.size() / 2));
      __builtin_prefetch(row.data() + row.size());
      __builtin_prefetch(&soon.id());
    }
    if (step < 2 * lookahead) continue;
    const Candidate& candidate = doubtful[step - (2 * lookahead)];
    if (passes(candidate.member().row(), keys_[candidate.event])) on_passed(candidate, group);
  }
  doubtful.clear();
}

void Search::on_passed(const Candidate& candidate, const Group& group) {
  const Member& member = candidate.member();
  if (member.repeats == 0) {
    if (member.inexact == 0 || holds(*member.alternative->residual, group.events, group.first + candidate.event)) {
      findings_.accepted[candidate.event].push_back(candidate.id());
    }
  } else if (member.inexact == 0) {
    repeating_.emplace_back(candidate.event, candidate.id());
  } else {
    unevaluated_.push_back(candidate);
  }
}

/// Once per filter and event, however many of the filter's members passed.
void Search::evaluate_residuals(const Group& group) {
  const auto subject = [](const Candidate& candidate) { return std::pair(candidate.id(), candidate.event); };
  std::ranges::sort(unevaluated_, {}, subject);
  unevaluated_.erase(std::ranges::unique(unevaluated_, {}, subject).begin(), unevaluated_.end());
  for (const Candidate& candidate : unevaluated_) {
    if (holds(*candidate.member().alternative->residual, group.events, group.first + candidate.event)) {
      repeating_.emplace_back(candidate.event, candidate.id());
    }
  }
  unevaluated_.clear();
}

void Search::collect(std::size_t events, Matches& matches) {
  std::ranges::sort(repeating_);
  for (const auto& [event, id] : std::span(repeating_.begin(), std::ranges::unique(repeating_).begin()))
    findings_.accepted[event].push_back(id);
  repeating_.clear();

  const auto lists = std::span(findings_.accepted).first(events);
  std::size_t total = matches.all().size();
  for (const auto& list : lists) total += list.size();
  matches.reserve(matches.size() + events, total);
  for (Buffer<SubscriptionId>& list : lists) {
    std::ranges::copy(list, matches.extend(list.size()));
    matches.end_event();
    if (list.capacity() > longest_list_kept) Buffer<SubscriptionId>().swap(list);
    list.clear();
  }
}

}  // namespace streamhub::filter::index
