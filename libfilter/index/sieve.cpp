// One event at a time through a block: a bit vector per column, ORed together.
//
// Highway compiles this file once for each instruction set, by including it again,
// and picks the best one at run time.

#include "libfilter/index/sieve.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "libfilter/index/sieve.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "libfilter/index/bucket_search-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

constexpr std::size_t most_words = Block::capacity / word_bits;
constexpr std::size_t words_per_line = 8;

using BitVector = std::array<Word, most_words>;
using Vectors = std::array<const Word*, Block::most_columns>;

/// Checking one member's row takes about as long as reading this many words of bit vectors.
constexpr std::size_t words_per_check = 64;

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
    Word all = 0;
    for (const Word* vector : vectors) all |= vector[offset + word];
    out[word] = all;
  }
}

/// The positions of the set bits of a vector. Loops that end unpredictably cost more than wasted steps, so empty words
/// are sorted out without a branch, and bits are taken four at a time.
class Positions {
 public:
  HWY_INLINE std::span<const std::uint32_t> of(const BitVector& bits, std::size_t words) {
    std::array<std::uint32_t, most_words> occupied;
    std::size_t count = 0;
    for (std::uint32_t word = 0; word < words; ++word) {
      occupied[count] = word;
      count += bits[word] != 0 ? 1U : 0U;
    }
    std::uint32_t* end = positions_.data();
    for (const std::uint32_t word : std::span(occupied).first(count)) {
      Word rest = bits[word];
      std::uint32_t* out = std::exchange(end, end + hwy::PopCount(rest));
      const auto take = [&]() HWY_ATTR {
        *out++ = (word * word_bits) + hwy::Num0BitsBelowLS1Bit_Nonzero64(rest | (Word{1} << (word_bits - 1)));
        rest &= rest - 1;
      };
      while (out < end) {
        take();
        take();
        take();
        take();
      }
    }
    return {positions_.data(), end};
  }

 private:
  std::array<std::uint32_t, Block::capacity + 4> positions_;
};

/// Clears the members that need an attribute which the event lacks.
HWY_INLINE void keep_satisfiable(const Block& block, Signature has, BitVector& bits) {
  const hn::CappedTag<Signature, 8> tag;
  const auto lacks = hn::Set(tag, ~has);
  const std::span<const Signature> needs = block.needs();
  for (std::size_t first = 0; first < needs.size(); first += word_bits) {
    Word kept = 0;
    for (std::size_t bit = 0; bit < word_bits && first + bit < needs.size(); bit += hn::Lanes(tag)) {
      std::array<std::uint8_t, 8> mask{};
      hn::StoreMaskBits(tag, hn::Eq(hn::And(hn::LoadU(tag, &needs[first + bit]), lacks), hn::Zero(tag)), mask.data());
      kept |= Word{mask[0]} << bit;
    }
    bits[first / word_bits] &= kept;
  }
}

/// A visit goes through stages, each of which asks for the memory that the next will read. Several visits are under
/// way at once, so their cache misses overlap.
class Sieve {
 public:
  Sieve(std::span<const EventKeys> events, Findings& findings) : events_(events), findings_(findings) {}

  HWY_INLINE void run(std::span<const Visit> visits) {
    const auto stage = [&](std::size_t step, std::size_t delay, auto work) HWY_ATTR {
      if (step - delay < visits.size()) work(visits[step - delay], vectors_[(step - delay) % vectors_.size()]);
    };
    for (std::size_t step = 0; step < visits.size() + 4; ++step) {
      stage(step, 0, [](Visit visit, Vectors&) HWY_ATTR { fetch(visit.block, sizeof(Block)); });
      stage(step, 1, [](Visit visit, Vectors&) HWY_ATTR {
        for (const Column& column : visit.block->columns()) __builtin_prefetch(&column);
      });
      stage(step, 2, [&](Visit visit, Vectors& vectors) HWY_ATTR { find_groups(visit, vectors); });
      stage(step, 3, [&](Visit visit, Vectors& vectors) HWY_ATTR { find_buckets(visit, vectors); });
      stage(step, 4, [&](Visit visit, Vectors& vectors) HWY_ATTR { decide(visit, vectors); });
    }
  }

 private:
  static HWY_INLINE void fetch(const void* start, std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += 64)
      __builtin_prefetch(static_cast<const char*>(start) + offset);
  }

  /// Leaves, for each column, the eight bucket starts among which the event's key lies.
  HWY_INLINE void find_groups(Visit visit, Vectors& groups) const {
    const Key** group = groups.data();
    for (const Column& column : visit.block->columns()) {
      *group = group_of(column, events_[visit.event][column.feature()]);
      __builtin_prefetch(*group++);
    }
  }

  /// Turns each group into the bucket's bit vectors. The processor follows long ones by itself.
  HWY_INLINE void find_buckets(Visit visit, Vectors& vectors) const {
    const Block& block = *visit.block;
    const Word** vector = vectors.data();
    for (const Column& column : block.columns()) {
      *vector = column.rejections(bucket_in(column, *vector, events_[visit.event][column.feature()]));
      fetch(*vector++, std::min(2 * block.unsettled().size(), 2 * words_per_line) * sizeof(Word));
    }
    __builtin_prefetch(block.unsettled().data());
    __builtin_prefetch(block.needs().data());
    __builtin_prefetch(block.ids().data());
  }

  HWY_INLINE void decide(Visit visit, const Vectors& all_vectors) {
    const Block& block = *visit.block;
    const auto vectors = std::span(all_vectors).first(block.columns().size());
    const std::size_t words = (block.size() + word_bits - 1) / word_bits;
    BitVector survivors;
    unite(vectors, 0, words, survivors.data());
    survivors[words - 1] |= ~(~Word{0} >> ((words * word_bits) - block.size()));
    std::size_t count = 0;
    for (std::size_t word = 0; word < words; ++word) count += hwy::PopCount(survivors[word] = ~survivors[word]);
    if (count == 0) return;

    // With few survivors it is quicker to check them all than to read which of them need it.
    if (count * words_per_check > vectors.size() * words) {
      BitVector certain;
      unite(vectors, block.unsettled().size(), words, certain.data());
      for (std::size_t word = 0; word < words; ++word) {
        certain[word] = survivors[word] & ~(certain[word] | block.unsettled()[word]);
        survivors[word] &= ~certain[word];
      }
      count -= accept(visit, positions_.of(certain, words));
    }
    if (count * words_per_line * 2 > block.size()) keep_satisfiable(block, events_[visit.event].signature(), survivors);
    doubt(visit, positions_.of(survivors, words));
  }

  HWY_INLINE std::size_t accept(Visit visit, std::span<const std::uint32_t> positions) {
    SubscriptionId* out = extend(findings_.accepted[visit.event], positions.size());
    const SubscriptionId* const ids = visit.block->ids().data();
    for (const std::uint32_t position : positions) *out++ = ids[position];
    return positions.size();
  }

  HWY_INLINE void doubt(Visit visit, std::span<const std::uint32_t> positions) {
    Candidate* out = extend(findings_.doubtful, positions.size());
    for (const std::uint32_t position : positions) *out++ = {visit.block, position, visit.event};
  }

  std::span<const EventKeys> events_;
  Findings& findings_;
  std::array<Vectors, 4> vectors_;
  Positions positions_;
};

void sift_visits(std::span<const Visit> visits, std::span<const EventKeys> events, Findings& findings) {
  Sieve(events, findings).run(visits);
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace streamhub::filter::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace streamhub::filter::index {

HWY_EXPORT(sift_visits);
HWY_EXPORT(target_name);

void sift(std::span<const Visit> visits, std::span<const EventKeys> events, Findings& findings) {
  HWY_DYNAMIC_DISPATCH(sift_visits)(visits, events, findings);
}

std::string_view simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace streamhub::filter::index
#endif
