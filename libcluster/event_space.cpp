#include "libcluster/event_space.hpp"

#include <algorithm>
#include <random>

#include <boost/serialization/vector.hpp>

#include "libcluster/hash.hpp"
#include "libcluster/interests.hpp"

namespace streamhub::cluster {
namespace {

constexpr std::size_t sample_size = 1024;

/// A sample stands for about this many of the latest filters, so it follows a workload that drifts.
constexpr std::uint64_t memory = 64 * sample_size;

}  // namespace

/// Reservoir sampling. The dice are a function of the count, so a restored copy throws the same.
void EventSpace::Axis::learn(double value) {
  ++seen;
  if (sample.size() == sample_size) {
    const std::uint64_t victim = std::minstd_rand(scatter(seen))() % std::min(seen, memory);
    if (victim >= sample_size) return;
    sample.erase(sample.begin() + static_cast<std::ptrdiff_t>(victim));
  }
  sample.insert(std::ranges::upper_bound(sample, value), value);
}

double EventSpace::Axis::rank_of(double value) const {
  const auto equal = std::ranges::equal_range(sample, value);
  const auto below = static_cast<double>(equal.begin() - sample.begin());
  return (below + (static_cast<double>(equal.size() + 1) / 2)) / static_cast<double>(sample.size() + 1);
}

Point EventSpace::locate(std::string_view filter) {
  ++filters_;
  Point point;
  for (const auto& [attribute, is_equality, value] : interests_of(filter)) {
    const std::size_t dimension = dimension_of((std::uint64_t{fingerprint(attribute)} * 2) + (is_equality ? 1 : 0));
    Axis& axis = axes_[dimension];
    axis.last_used = filters_;
    axis.learn(value);
    point.push_back({dimension, is_equality, axis.rank_of(value)});
  }
  return point;
}

std::size_t EventSpace::dimension_of(std::uint64_t key) {
  auto axis = std::ranges::find(axes_, key, &Axis::key);
  if (axis == axes_.end()) {
    if (axes_.size() < most_dimensions) axes_.emplace_back();
    axis = std::ranges::min_element(axes_, {}, &Axis::last_used);
    *axis = {.key = key};
  }
  return static_cast<std::size_t>(axis - axes_.begin());
}

void EventSpace::save(OutputArchive& archive) const {
  archive << filters_ << std::uint64_t{axes_.size()};
  for (const Axis& axis : axes_) archive << axis.key << axis.last_used << axis.seen << axis.sample;
}

void EventSpace::load(InputArchive& archive) {
  archive >> filters_;
  axes_.resize(streamhub::load<std::uint64_t>(archive));
  for (Axis& axis : axes_) archive >> axis.key >> axis.last_used >> axis.seen >> axis.sample;
}

}  // namespace streamhub::cluster
