#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

namespace streamhub::filter {

/// A map of bounded size, in which the least recently used key makes room for a new one.
template <typename Key, typename Mapped>
class LruMap {
 public:
  using Entries = std::list<std::pair<Key, Mapped>>;

  /// The capacity is at least 1. The counter must outlive the map.
  LruMap(std::size_t capacity, std::uint64_t& evictions) : capacity_(capacity), evictions_(&evictions) {}
  LruMap(LruMap&&) noexcept = default;
  LruMap& operator=(LruMap&&) noexcept = default;
  ~LruMap() = default;

  /// The key's value, which is made from `initial` if the key is new.
  template <typename Initial>
  Mapped& use(const Key& key, const Initial& initial) {
    if (Mapped* known = use(key)) return *known;
    if (entries_.size() == capacity_) {
      places_.erase(entries_.front().first);
      entries_.pop_front();
      ++*evictions_;
    }
    places_.emplace(key, entries_.emplace(entries_.end(), key, initial));
    return entries_.back().second;
  }

  /// Null if the key is new.
  Mapped* use(const Key& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, found->second);
    return &entries_.back().second;
  }

  /// Least recently used first, so that using them in a new map copies this one.
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  std::size_t capacity_;
  std::uint64_t* evictions_;
  Entries entries_;
  boost::unordered_flat_map<Key, typename Entries::iterator> places_;
};

}  // namespace streamhub::filter
