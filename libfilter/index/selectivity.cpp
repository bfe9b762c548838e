#include "libfilter/index/selectivity.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace streamhub::filter::index {
namespace {

constexpr std::size_t counters = 16'384;
constexpr std::size_t window = 32'768;  // so a count always fits 16 bits

/// Demand only hints at traffic.
constexpr double weight_of_demand = 0.25;

/// Each key of a list takes memory, which settles a tie for the shorter list.
constexpr double cost_of_a_cell = 1e-5;

std::array<std::size_t, 2> counters_of(const Anchor& anchor) {
  const std::size_t hash = boost::hash<Anchor>()(anchor);
  return {hash % counters, (hash >> 32U) % counters};
}

bool can_anchor(const Clause& clause) {
  return aspect_of(clause.feature) != Aspect::text_order && std::ranges::all_of(clause.keys, [](KeyRange range) {
           return range.first == range.last && range.first != keys::absent;
         });
}

}  // namespace

void Frequencies::add(const Anchor& anchor) {
  counts_.resize(counters);
  const auto [one, other] = counters_of(anchor);
  const auto raised = static_cast<std::uint16_t>(std::min(counts_[one], counts_[other]) + 1);
  counts_[one] = std::max(counts_[one], raised);
  counts_[other] = std::max(counts_[other], raised);
  if (++added_ < window) return;
  for (std::uint16_t& count : counts_) count /= 2;
  added_ /= 2;
  observations_ /= 2;
}

void Frequencies::end_observation() { ++observations_; }

double Frequencies::share(const Anchor& anchor) const {
  if (counts_.empty()) return 0;
  const auto [one, other] = counters_of(anchor);
  return std::min(counts_[one], counts_[other]) / static_cast<double>(observations_ + 1);
}

void Selectivity::sample(const EventKeys& event, const Vocabulary& vocabulary) const {
  const std::unique_lock lock(sampling_, std::try_to_lock);
  if (!lock) return;
  for (const auto& [attribute, value] : event.present()) {
    const Feature feature = feature_of(attribute, Aspect::value);
    traffic_.add({feature, event[feature]});
    for (const Value& element : value.elements()) {
      traffic_.add({feature_of(attribute, Aspect::element), vocabulary.key_of(element)});
    }
  }
  traffic_.end_observation();
}

const Clause* Selectivity::choose(const Conjunction& conjunction) {
  const Clause* best = nullptr;
  double lowest = std::numeric_limits<double>::infinity();
  for (const Clause& clause : conjunction.clauses) {
    if (!can_anchor(clause)) continue;
    double cost = 0;
    for (const KeyRange& single : clause.keys) {
      const Anchor anchor{clause.feature, single.first};
      demand_.add(anchor);
      cost += traffic_.share(anchor) + (weight_of_demand * demand_.share(anchor)) + cost_of_a_cell;
    }
    if (cost < lowest) std::tie(best, lowest) = std::pair(&clause, cost);
  }
  demand_.end_observation();
  return best;
}

}  // namespace streamhub::filter::index
