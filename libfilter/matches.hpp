#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <boost/core/noinit_adaptor.hpp>

namespace streamhub::filter {

/// Chosen by whoever adds the subscription. A library attaches no meaning to it.
enum class SubscriptionId : std::uint64_t {};

/// One list of subscription ids per event of a batch, stored end to end.
class Matches {
 public:
  /// The number of finished lists.
  [[nodiscard]] std::size_t size() const { return ends_.size(); }

  /// The ids of all lists.
  [[nodiscard]] std::span<const SubscriptionId> all() const { return ids_; }

  std::span<const SubscriptionId> operator[](std::size_t event) const {
    const std::size_t start = event == 0 ? 0 : ends_[event - 1];
    return all().subspan(start, ends_[event] - start);
  }

  void add(SubscriptionId id) { ids_.push_back(id); }

  /// Makes room for `count` more ids in the open list, which the caller must fill.
  SubscriptionId* extend(std::size_t count) {
    ids_.resize(ids_.size() + count);
    return ids_.data() + (ids_.size() - count);
  }

  /// Finishes the open list and starts the next.
  void end_event() { ends_.push_back(ids_.size()); }

  void reserve(std::size_t events, std::size_t ids) {
    if (events > ends_.capacity()) ends_.reserve(std::max(events, 2 * ends_.size()));
    if (ids > ids_.capacity()) ids_.reserve(std::max(ids, 2 * ids_.size()));
  }

  void clear() {
    ids_.clear();
    ends_.clear();
  }

  [[nodiscard]] std::size_t size_bytes() const {
    return (ids_.size() * sizeof(SubscriptionId)) + (ends_.size() * sizeof(std::size_t));
  }

 private:
  std::vector<SubscriptionId, boost::noinit_adaptor<std::allocator<SubscriptionId>>> ids_;
  std::vector<std::size_t> ends_;
};

}  // namespace streamhub::filter
