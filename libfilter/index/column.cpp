#include "libfilter/index/column.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace streamhub::filter::index {
namespace {

/// Enough bounds to place the cuts well, and few enough to sort quickly.
constexpr std::size_t sampled_users = 512;
constexpr std::size_t sampled_ranges = 8;

constexpr Key largest_key = std::numeric_limits<Key>::max();

/// Where clauses change their answer, in order.
std::vector<Key> sample_bounds(std::span<const Column::User> users) {
  std::vector<Key> bounds;
  for (std::size_t user = 0; user < users.size(); user += 1 + (users.size() / sampled_users)) {
    const Row clause = users[user].clause;
    for (std::size_t range = 0; range < clause.size(); range += 1 + (clause.size() / sampled_ranges)) {
      bounds.insert(bounds.end(), {clause[range].first, clause[range].last + 1});
    }
  }
  std::erase_if(bounds, [](Key bound) { return bound == 0 || bound == largest_key; });
  std::ranges::sort(bounds);
  return bounds;
}

Word bits_of(Column::Buckets buckets) {
  return buckets.first >= buckets.end ? 0 : (~Word{0} >> (word_bits - (buckets.end - buckets.first))) << buckets.first;
}

}  // namespace

Column::Column(Feature feature, std::span<const User> users, std::size_t words)
    : feature_(feature), words_(words), users_when_cut_(users.size()) {
  cut(users);
  bits_.resize(std::size_t{buckets_} * 2 * words_);
  for (const User& user : users) toggle(user);
  changes_ = 0;
}

void Column::cut(std::span<const User> users) {
  starts_.fill(largest_key);
  starts_.front() = 0;
  const std::vector<Key> bounds = sample_bounds(users);
  for (auto next = bounds.begin(); next != bounds.end() && buckets_ < most_buckets;) {
    // A bound that many clauses share gets a cut of its own, and what remains is divided anew.
    const auto share = (bounds.end() - next) / static_cast<std::ptrdiff_t>(most_buckets - buckets_ + 1);
    const Key start = buckets_ == 1 ? *next : *(next + share);
    starts_[buckets_++] = start;
    next = std::upper_bound(next, bounds.end(), start);
  }
  for (std::size_t pivot = 0; pivot < fan_out; ++pivot) pivots_[pivot] = starts_[pivot * fan_out];
}

std::size_t Column::bucket_of(Key key) const {
  std::size_t bucket = 0;
  for (std::size_t step = most_buckets / 2; step > 0; step /= 2) bucket += starts_[bucket + step] <= key ? step : 0;
  return bucket;
}

Column::Buckets Column::covered_by(const Test& range, Buckets touched) const {
  return {touched.first + (range.first == starts_[touched.first] ? 0 : 1),
          touched.end - (range.last + 1 == start_of(touched.end) ? 0 : 1)};
}

void Column::toggle(const User& user) {
  Word touched = 0;
  Word covered = 0;
  for (auto range = user.clause.begin(); range != user.clause.end();) {
    const Buckets reach = touched_by(range->first, range->last);
    touched |= bits_of(reach);
    covered |= bits_of(covered_by(*range, reach));
    // Further ranges that end inside the last of these buckets can add nothing.
    range = range_reaching({range + 1, user.clause.end()}, start_of(reach.end));
  }
  Word* const word = &bits_[user.position / word_bits];
  const Word bit = Word{1} << (user.position % word_bits);
  const auto flip = [&, words = words_](Word buckets, std::size_t vector) {
    for (; buckets != 0; buckets &= buckets - 1) {
      word[((static_cast<std::size_t>(std::countr_zero(buckets)) * 2) + vector) * words] ^= bit;
    }
  };
  flip(bits_of({0, buckets_}) & ~touched, 0);
  flip(touched & ~covered, 1);
  ++changes_;
}

void Column::resize(std::size_t words) {
  const std::size_t vectors = std::size_t{buckets_} * 2;
  Bits resized(vectors * words);
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    std::copy_n(&bits_[vector * words_], std::min(words, words_), &resized[vector * words]);
  }
  bits_ = std::move(resized);
  words_ = words;
}

}  // namespace streamhub::filter::index
