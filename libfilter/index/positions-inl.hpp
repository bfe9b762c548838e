// The guard is Highway's: it lets the file in once for each instruction set.

#if defined(STREAMHUB_POSITIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STREAMHUB_POSITIONS_INL
#undef STREAMHUB_POSITIONS_INL
#else
#define STREAMHUB_POSITIONS_INL
#endif

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <hwy/highway.h>

#include "libfilter/index/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

using BitVector = std::array<Word, Block::capacity / word_bits>;

/// The positions of the set bits of a vector. Loops that end unpredictably cost more than wasted steps, so empty words
/// are sorted out without a branch, and bits are taken three at a time.
class Positions {
 public:
  HWY_INLINE std::span<const std::uint32_t> of(const BitVector& bits, std::size_t words) {
    std::uint32_t* end = positions_.data();
    for (std::size_t first = 0; first < words; first += word_bits) {
      Word occupied = nonzero(&bits[first], std::min(word_bits, words - first));
      const auto next = [&]() HWY_ATTR {
        const std::size_t word = first + (lowest_bit(occupied) & -std::size_t{occupied != 0});
        const Word found = bits[word] & -Word{occupied != 0};
        occupied &= occupied - 1;
        return std::pair(found, static_cast<std::uint32_t>(word * word_bits));
      };
      // Where speculative store bypass is off, a load waits until the addresses of all earlier stores are known. So
      // several words are read before any of their positions is written.
      while (occupied != 0) {
        const std::array four{next(), next(), next(), next()};
#pragma GCC unroll 4
        for (const auto& [word, base] : four) end = take(word, base, end);
      }
    }
    return {positions_.data(), end};
  }

 private:
  static HWY_INLINE std::uint32_t lowest_bit(Word word) {
    return static_cast<std::uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(word | (Word{1} << (word_bits - 1))));
  }

  static HWY_INLINE std::uint32_t* take(Word word, std::uint32_t base, std::uint32_t* out) {
    std::uint32_t* const end = out + hwy::PopCount(word);
    do {  // NOLINT(cppcoreguidelines-avoid-do-while)
#pragma GCC unroll 3
      for (int step = 0; step < 3; ++step) {
        *out++ = base + lowest_bit(word);
        word &= word - 1;
      }
    } while (word != 0);
    return end;
  }

  /// A bit for each of up to 64 words.
  static HWY_INLINE Word nonzero(const Word* words, std::size_t count) {
    const hn::CappedTag<Word, 8> tag;
    Word found = 0;
    std::size_t word = 0;
    for (; word + hn::Lanes(tag) <= count; word += hn::Lanes(tag)) {
      std::array<std::uint8_t, 8> mask{};
      hn::StoreMaskBits(tag, hn::Ne(hn::LoadU(tag, words + word), hn::Zero(tag)), mask.data());
      found |= Word{mask[0]} << word;
    }
    for (; word < count; ++word) found |= Word{words[word] != 0} << word;
    return found;
  }

  std::array<std::uint32_t, Block::capacity + 4> positions_;
};

}  // namespace streamhub::filter::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
