#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace streamhub::cluster {

/// How many subscriptions each partition holds, and which may take one more.
///
/// Every publication waits for its slowest partition, so a scheme that piles subscriptions up loses more than it
/// gains. Subscriptions never move: after removals have tilted the sizes, it is the new ones that level them.
class Balance {
 public:
  /// A partition is full when it is above the mean by a tenth and by this many more.
  static constexpr std::uint64_t slack = 16;

  explicit Balance(std::vector<std::uint64_t> sizes);

  [[nodiscard]] std::uint16_t partitions() const { return static_cast<std::uint16_t>(sizes_.size()); }
  [[nodiscard]] std::span<const std::uint64_t> sizes() const { return sizes_; }

  [[nodiscard]] bool has_room(std::uint16_t partition) const;

  /// It always has room.
  [[nodiscard]] std::uint16_t emptiest() const;

  void add(std::uint16_t partition);
  void remove(std::uint16_t partition);

 private:
  std::vector<std::uint64_t> sizes_;
  std::uint64_t total_;
};

}  // namespace streamhub::cluster
