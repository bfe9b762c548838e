#include "libfilter/counting/predicate_list.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace streamhub::filter::counting {
namespace {

constexpr std::size_t chunk_capacity = 64;

bool is_before(const Predicate& predicate, KeyRange keys) {
  return std::tie(predicate.keys.first, predicate.keys.last) < std::tie(keys.first, keys.last);
}

}  // namespace

PredicateList::Place PredicateList::locate(KeyRange keys) const {
  if (chunks_.empty()) return {};
  const auto chunk = std::partition_point(chunks_.begin(), chunks_.end() - 1,
                                          [&](const Chunk& earlier) { return is_before(earlier.back(), keys); });
  const auto predicate = std::lower_bound(chunk->begin(), chunk->end(), keys, is_before);
  return {static_cast<std::size_t>(chunk - chunks_.begin()), static_cast<std::size_t>(predicate - chunk->begin())};
}

Predicate& PredicateList::find_or_add(KeyRange keys) {
  const Place place = locate(keys);
  if (chunks_.empty()) chunks_.emplace_back();
  Chunk& chunk = chunks_[place.chunk];
  const auto at = chunk.begin() + static_cast<std::ptrdiff_t>(place.offset);
  if (at != chunk.end() && at->keys == keys) return *at;
  if (chunk.size() < chunk_capacity) return *chunk.insert(at, {keys});

  const auto middle = chunk.begin() + (chunk_capacity / 2);
  Chunk upper(std::make_move_iterator(middle), std::make_move_iterator(chunk.end()));
  chunk.erase(middle, chunk.end());
  chunks_.insert(chunks_.begin() + static_cast<std::ptrdiff_t>(place.chunk + 1), std::move(upper));
  return find_or_add(keys);
}

void PredicateList::erase(KeyRange keys) {
  const Place place = locate(keys);
  const auto chunk = chunks_.begin() + static_cast<std::ptrdiff_t>(place.chunk);
  chunk->erase(chunk->begin() + static_cast<std::ptrdiff_t>(place.offset));
  if (chunk->empty()) {
    chunks_.erase(chunk);
  } else if (chunk->size() < chunk->capacity() / 4) {
    chunk->shrink_to_fit();
  }
}

}  // namespace streamhub::filter::counting
