#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "libfilter/index/block.hpp"

namespace streamhub::filter::index {

/// A vector whose `resize` does not clear what is about to be written.
template <typename Item>
using Buffer = std::vector<Item, boost::noinit_adaptor<std::allocator<Item>>>;

/// A block that an event has to be run through.
struct Visit {
  const Block* block;
  std::uint32_t event;
};

/// A member that the columns could neither accept nor reject for an event.
struct Candidate {
  const Block* block;
  std::uint32_t position;
  std::uint32_t event;

  [[nodiscard]] const Member& member() const { return block->members()[position]; }
  [[nodiscard]] const SubscriptionId& id() const { return block->ids()[position]; }
};

/// The matches of a group of events, in the order in which they were found.
struct Findings {
  /// So many ids belong to this event.
  struct Run {
    std::uint32_t event;
    std::uint32_t size;
  };

  Buffer<SubscriptionId> ids;
  Buffer<Run> runs;

  void add(std::uint32_t event, SubscriptionId id) {
    ids.push_back(id);
    runs.push_back({event, 1});
  }
};

/// Runs events through the columns of blocks.
void sift(std::span<const Visit> visits, std::span<const EventKeys> events, Findings& accepted,
          Buffer<Candidate>& doubtful);

/// The instruction set that `sift` uses on this machine, such as "AVX2".
std::string_view simd_target();

}  // namespace streamhub::filter::index
