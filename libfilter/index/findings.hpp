#pragma once

#include <cstdint>
#include <vector>

#include "libfilter/index/block.hpp"

namespace streamhub::filter::index {

/// A vector whose `resize` does not clear what is about to be written.
template <typename Item>
using Buffer = std::vector<Item, boost::noinit_adaptor<std::allocator<Item>>>;

/// Makes room for more items, which the caller must fill.
template <typename Item>
Item* extend(Buffer<Item>& buffer, std::size_t count) {
  buffer.resize(buffer.size() + count);
  return buffer.data() + (buffer.size() - count);
}

/// A member that the columns could neither accept nor reject for an event.
struct Candidate {
  const Block* block;
  std::uint32_t position;
  std::uint32_t event;

  [[nodiscard]] const Member& member() const { return block->members()[position]; }
  [[nodiscard]] const SubscriptionId& id() const { return block->ids()[position]; }
};

/// What the columns say of a group of events.
struct Findings {
  std::vector<Buffer<SubscriptionId>> accepted;  ///< By event.
  Buffer<Candidate> doubtful;
};

}  // namespace streamhub::filter::index
