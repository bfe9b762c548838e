#pragma once

#include <cstddef>
#include <list>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

namespace streamhub::filter {

/// A map of bounded size, in which the least recently used key makes room for a new one.
template <typename Key, typename Mapped>
class LruMap {
 public:
  using Entries = std::list<std::pair<Key, Mapped>>;

  /// The capacity is at least 1.
  explicit LruMap(std::size_t capacity) : capacity_(capacity) {}
  LruMap(LruMap&&) noexcept = default;
  LruMap& operator=(LruMap&&) noexcept = default;
  ~LruMap() = default;

  /// The key's value, which is made from `initial` if the key is new.
  template <typename Initial>
  Mapped& use(const Key& key, const Initial& initial) {
    if (const auto found = places_.find(key); found != places_.end()) {
      entries_.splice(entries_.end(), entries_, found->second);
    } else {
      if (entries_.size() == capacity_) {
        places_.erase(entries_.front().first);
        entries_.pop_front();
      }
      places_.emplace(key, entries_.emplace(entries_.end(), key, initial));
    }
    return entries_.back().second;
  }

  /// Least recently used first, so that using them in a new map copies this one.
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  std::size_t capacity_;
  Entries entries_;
  boost::unordered_flat_map<Key, typename Entries::iterator> places_;
};

}  // namespace streamhub::filter
