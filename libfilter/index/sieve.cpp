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
#include "libfilter/index/edge_test-inl.hpp"
#include "libfilter/index/positions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

constexpr std::size_t line_size = 64;

/// What a visit carries from stage to stage.
struct Progress {
  std::array<const Word*, Block::most_columns> vectors;
  Edges::Point notches;
};

/// Checking one member's row, or its edges, takes about as long as reading this many words of bit vectors.
constexpr std::size_t words_per_row_check = 64;
constexpr std::size_t words_per_edge_check = 8;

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

/// A visit goes through stages, each of which asks for the memory that the next will read. Several visits are under
/// way at once, so their cache misses overlap.
class Sieve {
 public:
  Sieve(std::span<const EventKeys> events, Findings& findings) : events_(events), findings_(findings) {}

  HWY_INLINE void run(std::span<const Visit> visits) {
    const auto stage = [&](std::size_t step, std::size_t delay, auto work) HWY_ATTR {
      if (step - delay < visits.size()) work(visits[step - delay], progress_[(step - delay) % progress_.size()]);
    };
    for (std::size_t step = 0; step < visits.size() + 4; ++step) {
      stage(step, 0, [](Visit visit, Progress&) HWY_ATTR { fetch(visit.block, sizeof(Block)); });
      stage(step, 1, [](Visit visit, Progress&) HWY_ATTR {
        for (const Column& column : visit.block->columns()) {
          __builtin_prefetch(&column);
          __builtin_prefetch(column.pivots());
        }
      });
      stage(step, 2, [&](Visit visit, Progress& progress) HWY_ATTR { find_groups(visit, progress); });
      stage(step, 3, [&](Visit visit, Progress& progress) HWY_ATTR { find_buckets(visit, progress); });
      stage(step, 4, [&](Visit visit, Progress& progress) HWY_ATTR { decide(visit, progress); });
    }
  }

 private:
  static HWY_INLINE void fetch(const void* start, std::size_t bytes) {
    const auto* const first = static_cast<const char*>(start);
    for (std::size_t offset = 0; offset < bytes; offset += line_size) __builtin_prefetch(first + offset);
    __builtin_prefetch(first + bytes - 1);
  }

  /// Leaves, for each column, the eight bucket starts among which the event's key lies.
  HWY_INLINE void find_groups(Visit visit, Progress& progress) const {
    const Key** group = progress.vectors.data();
    for (const Column& column : visit.block->columns()) {
      *group = group_of(column, events_[visit.event][column.feature()]);
      __builtin_prefetch(*group++);
    }
  }

  /// Turns each group into the bucket's bit vectors. The processor follows long ones by itself.
  HWY_INLINE void find_buckets(Visit visit, Progress& progress) const {
    const Block& block = *visit.block;
    progress.notches.fill(Column::first_notch);
    for (std::size_t number = 0; const Column& column : block.columns()) {
      const Key key = events_[visit.event][column.feature()];
      const Word*& vector = progress.vectors[number];
      const std::size_t bucket = bucket_in(column, vector, key);
      vector = column.rejections(bucket);
      fetch(vector, std::min(2 * block.unsettled().size_bytes(), 3 * line_size));
      if (!block.edges().empty()) progress.notches[number] = column.notch_in(bucket, key);
      ++number;
    }
    __builtin_prefetch(block.unsettled().data());
    if (block.unsettled_count() * 2 > block.size()) {
      fetch(block.hints().data(), std::min(block.hints().size_bytes(), 4 * line_size));
    } else {
      fetch(block.ids().data(), std::min(block.ids().size_bytes(), 16 * line_size));
    }
  }

  HWY_INLINE void decide(Visit visit, const Progress& progress) {
    const Block& block = *visit.block;
    const auto vectors = std::span(progress.vectors).first(block.columns().size());
    const std::size_t words = (block.size() + word_bits - 1) / word_bits;
    BitVector survivors;
    unite(vectors, 0, words, survivors.data());
    survivors[words - 1] |= ~(~Word{0} >> ((words * word_bits) - block.size()));
    std::size_t count = 0;
    for (std::size_t word = 0; word < words; ++word) count += hwy::PopCount(survivors[word] = ~survivors[word]);
    if (count == 0) return;

    // With few survivors it is quicker to check them all than to read which of them need it.
    if (count * (block.edges().empty() ? words_per_row_check : words_per_edge_check) > vectors.size() * words) {
      BitVector certain;
      unite(vectors, block.unsettled().size(), words, certain.data());
      const Word* const unsettled = block.unsettled().data();
      for (std::size_t word = 0; word < words; ++word) {
        certain[word] = survivors[word] & ~(certain[word] | unsettled[word]);
        survivors[word] &= ~certain[word];
      }
      accept(visit, positions_.of(certain, words));
    }
    if (block.edges().empty()) {
      doubt(visit, positions_.of(survivors, words));
    } else {
      check_edges(visit, progress.notches, positions_.of(survivors, words));
    }
  }

  HWY_INLINE void accept(Visit visit, std::span<const std::uint32_t> positions) {
    SubscriptionId* out = extend(findings_.accepted[visit.event], positions.size());
    const SubscriptionId* const ids = visit.block->ids().data();
    for (const std::uint32_t position : positions) *out++ = ids[position];
  }

  /// Verdicts gather as bits. A list that grew by each verdict would make every member wait for the last one's memory.
  HWY_INLINE void check_edges(Visit visit, const Edges::Point& notches, std::span<const std::uint32_t> positions) {
    const Edges* const all_edges = visit.block->edges().data();
    const SubscriptionId* const ids = visit.block->ids().data();
    for (std::size_t first = 0; first < positions.size(); first += word_bits) {
      const auto some = positions.subspan(first, std::min(word_bits, positions.size() - first));
      Word inside = 0;
      for (std::size_t index = 0; index < some.size(); ++index) {
        __builtin_prefetch(&ids[some[index]]);
        const auto [is_inside, touches] = compare_with(all_edges[some[index]], notches);
        inside |= Word{is_inside} << index;
        if (touches) doubt(visit, some.subspan(index, 1));
      }
      SubscriptionId* out = extend(findings_.accepted[visit.event], hwy::PopCount(inside));
      for (; inside != 0; inside &= inside - 1) *out++ = ids[some[hwy::Num0BitsBelowLS1Bit_Nonzero64(inside)]];
    }
  }

  HWY_INLINE void doubt(Visit visit, std::span<const std::uint32_t> positions) {
    const Hints* const hints = visit.block->hints().data();
    const EventKeys& event = events_[visit.event];
    for (const std::uint32_t position : positions) {
      if (visit.block->is_settled(position) || hints[position].allow(event))
        findings_.doubtful.push_back({visit.block, position, visit.event});
    }
  }

  std::span<const EventKeys> events_;
  Findings& findings_;
  std::array<Progress, 4> progress_;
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
