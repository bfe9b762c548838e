// The vector code of the index. Highway compiles this file once for each instruction set, by including it again,
// and picks the best one at run time.

#include "libfilter/index/sieve.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "libfilter/index/sieve.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using BitVector = std::array<Word, Block::capacity / word_bits>;

/// Checking one member's row takes about as long as reading this many words of bit vectors.
constexpr std::size_t words_per_check = 64;

/// The position of the last of eight sorted keys that is not above `key`.
HWY_INLINE std::size_t last_not_above(const Key* sorted, Key key) {
  const hn::CappedTag<Key, Column::fan_out> tag;
  std::size_t above = 0;
  for (std::size_t lane = 0; lane < Column::fan_out; lane += hn::Lanes(tag)) {
    above += hn::CountTrue(tag, hn::Lt(hn::Set(tag, key), hn::LoadU(tag, sorted + lane)));
  }
  return Column::fan_out - 1 - above;
}

HWY_INLINE std::size_t bucket_of(const Column& column, Key key) {
  const std::size_t group = last_not_above(column.pivots(), key) * Column::fan_out;
  return group + last_not_above(column.starts() + group, key);
}

/// ORs the words from `offset` on of every vector.
HWY_INLINE void unite(std::span<const Word* const> vectors, std::size_t offset, std::size_t words, Word* out) {
  const hn::ScalableTag<Word> tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::size_t word = 0;
  for (; word + (2 * lanes) <= words; word += 2 * lanes) {
    auto low = hn::Zero(tag);
    auto high = hn::Zero(tag);
    for (const Word* vector : vectors) {
      low = hn::Or(low, hn::LoadU(tag, vector + offset + word));
      high = hn::Or(high, hn::LoadU(tag, vector + offset + word + lanes));
    }
    hn::StoreU(low, tag, out + word);
    hn::StoreU(high, tag, out + word + lanes);
  }
  for (; word < words; ++word) {
    out[word] = 0;
    for (const Word* vector : vectors) out[word] |= vector[offset + word];
  }
}

HWY_INLINE std::size_t count(const BitVector& bits, std::size_t words) {
  std::size_t total = 0;
  for (std::size_t word = 0; word < words; ++word) total += hwy::PopCount(bits[word]);
  return total;
}

HWY_INLINE void accept(const Block& block, const BitVector& bits, std::size_t words, Matches& accepted) {
  SubscriptionId* out = accepted.extend(count(bits, words));
  for (std::size_t word = 0; word < words; ++word) {
    const SubscriptionId* ids = block.ids().data() + (word * word_bits);
    for (Word rest = bits[word]; rest != 0; rest &= rest - 1) *out++ = ids[hwy::Num0BitsBelowLS1Bit_Nonzero64(rest)];
  }
}

HWY_INLINE void doubt(const Block& block, const BitVector& bits, std::size_t words, Signature has,
                      Candidates& doubtful) {
  std::size_t size = doubtful.size();
  doubtful.resize(size + count(bits, words));
  for (std::size_t word = 0; word < words; ++word) {
    for (Word rest = bits[word]; rest != 0; rest &= rest - 1) {
      const std::size_t position = (word * word_bits) + hwy::Num0BitsBelowLS1Bit_Nonzero64(rest);
      doubtful[size] = {&block.members()[position], block.ids()[position]};
      size += (block.needs()[position] & ~has) == 0 ? 1U : 0U;
    }
  }
  doubtful.resize(size);
}

void sift_block(const Block& block, const EventKeys& event, Signature has, Matches& accepted, Candidates& doubtful) {
  std::array<const Word*, Block::most_columns> storage;
  const std::span vectors(storage.data(), block.columns().size());
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    const Column& column = block.columns()[index];
    vectors[index] = column.rejections(bucket_of(column, event[column.feature()]));
  }

  const std::size_t words = (block.size() + word_bits - 1) / word_bits;
  BitVector survivors;
  unite(vectors, 0, words, survivors.data());
  for (std::size_t word = 0; word < words; ++word) survivors[word] = ~survivors[word];
  survivors[words - 1] &= ~Word{0} >> ((words * word_bits) - block.size());

  // With few survivors it is quicker to check them all than to read which of them need it.
  if (count(survivors, words) * words_per_check > vectors.size() * words) {
    BitVector certain;
    unite(vectors, block.unsettled().size(), words, certain.data());
    for (std::size_t word = 0; word < words; ++word) {
      certain[word] = survivors[word] & ~(certain[word] | block.unsettled()[word]);
      survivors[word] &= ~certain[word];
    }
    accept(block, certain, words, accepted);
  }
  doubt(block, survivors, words, has, doubtful);
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace streamhub::filter::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace streamhub::filter::index {

HWY_EXPORT(sift_block);
HWY_EXPORT(target_name);

void sift(const Block& block, const EventKeys& event, Signature has, Matches& accepted, Candidates& doubtful) {
  HWY_DYNAMIC_DISPATCH(sift_block)(block, event, has, accepted, doubtful);
}

std::string_view simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace streamhub::filter::index
#endif
