#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <boost/align/aligned_allocator.hpp>

#include "libfilter/index/row.hpp"

namespace streamhub::filter::index {

using Word = std::uint64_t;
constexpr std::size_t word_bits = 64;

/// One feature of one block. Its keys are cut into buckets, and each bucket has two bit vectors over the block's
/// members: those that reject every key of the bucket, and those that reject some. A member that does not test the
/// feature has both bits clear, so it costs the column nothing.
class Column {
 public:
  static constexpr std::size_t most_buckets = 64;
  static constexpr std::size_t fan_out = 8;

  /// A member's position in the block, and its clause on this feature.
  struct User {
    std::size_t position;
    Row clause;
  };

  struct Buckets {
    std::size_t first = 0;
    std::size_t end = 0;
  };

  /// A place on a scale that divides each bucket about a thousand times. A larger key never has a lower notch, and no
  /// key has the least or the greatest value of the type.
  using Notch = std::uint16_t;
  static constexpr Notch first_notch = 1;

  /// Cuts the buckets so that each holds a like share of these users' bounds. `words` is the size of a bit vector.
  Column(Feature feature, std::span<const User> users, std::size_t words);

  /// Adds a user that is not there, or removes one that is.
  void toggle(const User& user);

  /// The buckets that hold any of these keys, and those of them that hold no others.
  [[nodiscard]] Buckets touched_by(Key first, Key last) const { return {bucket_of(first), bucket_of(last) + 1}; }
  [[nodiscard]] Buckets covered_by(const Test& range, Buckets touched) const;

  [[nodiscard]] Notch notch_of(Key key) const { return notch_in(bucket_of(key), key); }
  [[nodiscard]] Notch notch_in(std::size_t bucket, Key key) const {
    constexpr unsigned bits = 10;
    constexpr Key per_bucket = (1U << bits) - 1;
    const auto shift = std::bit_width((start_of(bucket + 1) - starts_[bucket]) >> bits);
    return static_cast<Notch>(first_notch + (bucket * per_bucket) +
                              std::min((key - starts_[bucket]) >> shift, per_bucket - 1));
  }

  void resize(std::size_t words);

  [[nodiscard]] Feature feature() const { return feature_; }

  /// Whether the users have changed so much that the buckets should be cut anew.
  [[nodiscard]] bool is_stale() const { return changes_ > users_when_cut_; }

  /// The first key of each bucket, padded with the largest key; and every eighth of those.
  [[nodiscard]] const Key* starts() const { return starts_.data(); }
  [[nodiscard]] const Key* pivots() const { return pivots_.data(); }

  /// A bucket's vector of rejections. That of its doubts follows directly.
  [[nodiscard]] const Word* rejections(std::size_t bucket) const { return &bits_[bucket * 2 * words_]; }

 private:
  using Bits = std::vector<Word, boost::alignment::aligned_allocator<Word, 64>>;

  void cut(std::span<const User> users);
  [[nodiscard]] std::size_t bucket_of(Key key) const;
  [[nodiscard]] Key start_of(std::size_t bucket) const {
    return bucket < most_buckets ? starts_[bucket] : std::numeric_limits<Key>::max();
  }

  Feature feature_;
  std::uint32_t buckets_ = 1;
  std::size_t words_;
  Bits bits_;
  std::size_t users_when_cut_;
  std::size_t changes_ = 0;
  alignas(64) std::array<Key, fan_out> pivots_{};
  std::array<Key, most_buckets> starts_{};
};

}  // namespace streamhub::filter::index
