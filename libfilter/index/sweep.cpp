// Sifting turned on its side: the bit vectors run over the events, and the members pass by once.
//
// For each column and bucket, a table holds the set of events whose key lies in an earlier bucket. The events within a
// stretch of buckets are then one set without another, so a clause tests 256 events in two loads. The tables fit the
// first-level cache, and the members are read in order.
//
// Highway compiles this file once for each instruction set, by including it again.

#include "libfilter/index/sweep.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "libfilter/index/sweep.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "libfilter/index/bucket_search-inl.hpp"
#include "libfilter/index/edge_test-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

constexpr std::size_t set_words = sweep_width / word_bits;
constexpr std::size_t members_per_pass = 256;
constexpr std::size_t members_per_extension = 1024;

struct alignas(set_words * sizeof(Word)) EventSet {
  std::array<Word, set_words> words;
};

/// The nonzero words of some members' event sets. Which words those are, and how many bits each has, cannot be
/// predicted, so nothing here branches on it.
class Hits {
 public:
  HWY_INLINE void clear() { size_ = bits_ = 0; }

  HWY_INLINE void add(std::uint32_t position, const EventSet& events) {
    std::size_t size = size_;
    std::size_t bits = bits_;
    for (std::uint32_t word = 0; word < set_words; ++word) {
      entries_[size] = {events.words[word], position, static_cast<std::uint32_t>(word * word_bits)};
      size += events.words[word] != 0 ? 1U : 0U;
      bits += hwy::PopCount(events.words[word]);
    }
    size_ = size;
    bits_ = bits;
  }

  [[nodiscard]] std::size_t count() const { return bits_; }

  /// Each round takes one bit from every word, and keeps the words that have more.
  template <typename Take>
  HWY_INLINE void drain(Take take) {
    for (std::size_t size = size_; size > 0;) {
      std::size_t kept = 0;
      for (std::size_t index = 0; index < size; ++index) {
        Entry entry = entries_[index];
        take(entry.position,
             entry.first_event + static_cast<std::uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(entry.events)));
        entry.events &= entry.events - 1;
        entries_[kept] = entry;
        kept += entry.events != 0 ? 1U : 0U;
      }
      size = kept;
    }
  }

 private:
  struct Entry {
    Word events;
    std::uint32_t position;
    std::uint32_t first_event;
  };

  std::array<Entry, (members_per_pass * set_words) + 1> entries_;
  std::size_t size_ = 0;
  std::size_t bits_ = 0;
};

class Sweep {
 public:
  HWY_INLINE Sweep(const Block& block, std::span<const std::uint32_t> visitors, std::span<const EventKeys> events)
      : block_(block) {
    EventSet* table = before_.data();
    const bool has_edges = !block.edges().empty();
    for (const std::uint32_t event : visitors) notches_[event].fill(Column::first_notch);
    for (const Column& column : block.columns()) {
      const auto lane = static_cast<std::size_t>(&column - block.columns().data());
      std::fill_n(table, Outline::rows_per_column, EventSet{});
      for (const std::uint32_t event : visitors) {
        const Key key = events[event][column.feature()];
        const std::size_t bucket = bucket_in(column, group_of(column, key), key);
        table[bucket + 1].words[event / word_bits] |= Word{1} << (event % word_bits);
        if (has_edges) notches_[event][lane] = column.notch_in(bucket, key);
      }
      for (std::size_t row = 1; row < Outline::rows_per_column; ++row) {
        for (std::size_t word = 0; word < set_words; ++word) table[row].words[word] |= table[row - 1].words[word];
      }
      table += Outline::rows_per_column;
    }
  }

  HWY_INLINE void run_on_cores(Findings& findings) {
    for (std::size_t first = 0; first < block_.size(); first += members_per_pass) {
      pass_cores(first, std::min(first + members_per_pass, block_.size()), findings);
    }
  }

  /// The lists get room for many members at once, so that a match is written without a test.
  HWY_INLINE void run_on_edges(std::span<const std::uint32_t> visitors, Findings& findings) {
    for (std::size_t first = 0; first < block_.size();) {
      const std::size_t end = std::min(first + members_per_extension, block_.size());
      for (const std::uint32_t event : visitors) list_ends_[event] = extend(findings.accepted[event], end - first);
      while (first < end) {
        const std::size_t last = std::min(first + members_per_pass, end);
        pass_edges(std::exchange(first, last), last, findings);
      }
      for (const std::uint32_t event : visitors) {
        Buffer<SubscriptionId>& list = findings.accepted[event];
        list.resize(static_cast<std::size_t>(list_ends_[event] - list.data()));
      }
    }
  }

 private:
  /// Each event within a member's outline is compared with its edges.
  HWY_INLINE void pass_edges(std::size_t first, std::size_t end, Findings& findings) {
    std::array<bool, members_per_pass> any;
    for (std::size_t index = 0; index < end - first; ++index) {
      any[index] = events_within(block_.outlines()[first + index], possible_[index]);
    }
    doubtful_.clear();
    for (std::size_t index = 0; index < end - first; ++index) {
      if (any[index]) doubtful_.add(static_cast<std::uint32_t>(first + index), possible_[index]);
    }
    const SubscriptionId* const ids = block_.ids().data();
    const Edges* const edges = block_.edges().data();
    doubtful_.drain([&](std::uint32_t position, std::uint32_t event) HWY_ATTR {
      const auto [is_inside, touches] = compare_with(edges[position], notches_[event]);
      SubscriptionId*& out = list_ends_[event];
      *out = ids[position];
      out += is_inside ? 1 : 0;
      if (touches) findings.doubtful.push_back({&block_, position, event});
    });
  }

  /// The events within a member's core match, and the rest of those within its outline are doubtful.
  HWY_INLINE void pass_cores(std::size_t first, std::size_t end, Findings& findings) {
    std::size_t survivors = 0;
    for (std::size_t position = first; position < end; ++position) {
      positions_[survivors] = static_cast<std::uint32_t>(position);
      survivors += events_within(block_.outlines()[position], possible_[survivors]) ? 1U : 0U;
    }

    certain_.clear();
    doubtful_.clear();
    for (std::size_t index = 0; index < survivors; ++index) {
      EventSet certain;
      events_within(block_.cores()[positions_[index]], certain);
      for (std::size_t word = 0; word < set_words; ++word) possible_[index].words[word] &= ~certain.words[word];
      certain_.add(positions_[index], certain);
      doubtful_.add(positions_[index], possible_[index]);
    }

    const SubscriptionId* const ids = block_.ids().data();
    Buffer<SubscriptionId>* const accepted = findings.accepted.data();
    certain_.drain([=](std::uint32_t position, std::uint32_t event)
                       HWY_ATTR { accepted[event].push_back(ids[position]); });
    Candidate* out = extend(findings.doubtful, doubtful_.count());
    doubtful_.drain([&](std::uint32_t position, std::uint32_t event) HWY_ATTR { *out++ = {&block_, position, event}; });
  }

  /// Whether there are any.
  HWY_INLINE bool events_within(const Outline& outline, EventSet& out) const {
    const hn::CappedTag<Word, set_words> tag;
    auto any = hn::Zero(tag);
    for (std::size_t word = 0; word < set_words; word += hn::Lanes(tag)) {
      auto within = hn::Not(hn::Zero(tag));
      auto outside = hn::Zero(tag);
#pragma GCC unroll 8
      for (const Outline::Stretch stretch : outline.stretches) {
        within = hn::And(within, hn::Load(tag, &before_[stretch.end].words[word]));
        outside = hn::Or(outside, hn::Load(tag, &before_[stretch.first].words[word]));
      }
      within = hn::AndNot(outside, within);
      hn::Store(within, tag, &out.words[word]);
      any = hn::Or(any, within);
    }
    return !hn::AllTrue(tag, hn::Eq(any, hn::Zero(tag)));
  }

  const Block& block_;
  std::array<EventSet, Block::most_columns * Outline::rows_per_column> before_;
  std::array<EventSet, members_per_pass> possible_;
  std::array<std::uint32_t, members_per_pass> positions_;
  std::array<Edges::Point, sweep_width> notches_;
  std::array<SubscriptionId*, sweep_width> list_ends_;
  Hits certain_;
  Hits doubtful_;
};

void sweep_block(const Block& block, std::span<const std::uint32_t> visitors, std::span<const EventKeys> events,
                 Findings& findings) {
  Sweep sweep(block, visitors, events);
  if (block.edges().empty()) {
    sweep.run_on_cores(findings);
  } else {
    sweep.run_on_edges(visitors, findings);
  }
}

}  // namespace
}  // namespace streamhub::filter::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace streamhub::filter::index {

HWY_EXPORT(sweep_block);

void sweep(const Block& block, std::span<const std::uint32_t> visitors, std::span<const EventKeys> events,
           Findings& findings) {
  HWY_DYNAMIC_DISPATCH(sweep_block)(block, visitors, events, findings);
}

}  // namespace streamhub::filter::index
#endif
