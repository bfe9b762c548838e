#include "libfilter/index/search.hpp"

#include <algorithm>
#include <numeric>

#include "libfilter/batch_size.hpp"
#include "libfilter/language/evaluator.hpp"

namespace streamhub::filter::index {
namespace {

/// An event's keys take room for every attribute of the vocabulary, so a huge vocabulary makes for smaller groups.
constexpr std::size_t most_attributes_per_group = std::size_t{64} * 1024;

/// Candidates are checked after this many visits, which bounds their list.
constexpr std::size_t visits_per_round = 256;

/// How many candidates ahead their memory is asked for.
constexpr std::size_t lookahead = 12;

}  // namespace

void Search::match(const Index& index, const EventBatch& events, Matches& matches) {
  if (events.size() == 0) return;
  const std::size_t fitting = most_attributes_per_group / (index.vocabulary.attribute_capacity() + 1);
  const std::size_t group_size = std::min(std::clamp<std::size_t>(fitting, 1, largest_batch_size), events.size());
  keys_.resize(std::max(keys_.size(), group_size));
  keys_.front().begin_batch(index.vocabulary, events);
  for (std::size_t first = 0; first < events.size(); first += group_size) {
    const Group group{events, first, std::min(group_size, events.size() - first)};
    plan_visits(index, group);
    for (std::span<const Visit> rest = visits_; !rest.empty();) {
      const std::span<const Visit> round = rest.first(std::min(rest.size(), visits_per_round));
      rest = rest.subspan(round.size());
      sift(round, keys_, findings_, doubtful_);
      check_rows(group);
      evaluate_residuals(group);
    }
    collect(group.size, matches);
  }
}

void Search::plan_visits(const Index& index, const Group& group) {
  visits_.clear();
  large_cells_.clear();
  const std::size_t first_sample = index.selectivity.first_to_sample(group.size);
  for (std::uint32_t event = 0; event < group.size; ++event) {
    keys_[event].load(keys_.front(), group.first + event);
    if (event % Selectivity::interval == first_sample) index.selectivity.sample(keys_[event], index.vocabulary);
    cells_.clear();
    index.cells.find(keys_[event], index.vocabulary, cells_);
    for (const Cell* cell : cells_) large_cells_.emplace_back(cell, event);
  }
  std::erase_if(large_cells_, [&](const auto& visitor) {
    const auto& blocks = visitor.first->blocks;
    if (blocks.size() == 1) visits_.push_back({blocks.data(), visitor.second});
    return blocks.size() == 1;
  });

  // All visitors of a large cell see one block before any sees the next.
  std::ranges::sort(large_cells_);
  for (auto run = large_cells_.begin(); run != large_cells_.end();) {
    const Cell* const cell = run->first;
    const auto end = std::find_if(run, large_cells_.end(), [&](const auto& visitor) { return visitor.first != cell; });
    for (const Block& block : cell->blocks) {
      for (const auto& [same_cell, event] : std::span(run, end)) visits_.push_back({&block, event});
    }
    run = end;
  }
}

void Search::check_rows(const Group& group) {
  const std::size_t count = doubtful_.size();
  for (std::size_t step = 0; step < count + (2 * lookahead); ++step) {
    if (step < count) __builtin_prefetch(&doubtful_[step].member());
    if (step - lookahead < count) {
      const Candidate& soon = doubtful_[step - lookahead];
      const Row row = soon.member().row();
      __builtin_prefetch(row.data());
      __builtin_prefetch(row.data() + (row.size() / 2));
      __builtin_prefetch(row.data() + row.size());
      __builtin_prefetch(&soon.id());
    }
    if (step < 2 * lookahead) continue;
    const Candidate& candidate = doubtful_[step - (2 * lookahead)];
    if (passes(candidate.member().row(), keys_[candidate.event])) on_passed(candidate, group);
  }
  doubtful_.clear();
}

void Search::on_passed(const Candidate& candidate, const Group& group) {
  const Member& member = candidate.member();
  if (member.repeats == 0) {
    if (member.inexact == 0 || holds(*member.alternative->residual, group.events, group.first + candidate.event)) {
      findings_.add(candidate.event, candidate.id());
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

/// Sorts the findings by event.
void Search::collect(std::size_t events, Matches& matches) {
  std::ranges::sort(repeating_);
  for (const auto& [event, id] : std::span(repeating_.begin(), std::ranges::unique(repeating_).begin()))
    findings_.add(event, id);
  repeating_.clear();

  starts_.assign(events, 0);
  for (const Findings::Run run : findings_.runs) starts_[run.event] += run.size;
  SubscriptionId* const out = matches.add_lists(starts_, findings_.ids.size());
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), std::size_t{0});
  const SubscriptionId* found = findings_.ids.data();
  for (const Findings::Run run : findings_.runs) {
    std::size_t& start = starts_[run.event];
    if (run.size == 1) {
      out[start] = *found;
    } else {
      std::copy_n(found, run.size, out + start);
    }
    start += run.size;
    found += run.size;
  }
  findings_.ids.clear();
  findings_.runs.clear();
}

}  // namespace streamhub::filter::index
