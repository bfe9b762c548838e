#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "common/text.hpp"
#include "engine/batch.hpp"

namespace streamhub::engine {

/// How much data a link may have sent that its receiver has not finished with, before its sender has to stop.
struct Window {
  std::size_t batches = 8;
  std::size_t bytes = 4 * mebibyte;
};

/// Some of a link's data.
struct Amount {
  std::uint64_t batches = 0;
  std::uint64_t bytes = 0;

  /// One batch alone never is, so one that is larger than the window still passes.
  [[nodiscard]] bool is_over(const Window& window) const {
    return batches > window.batches || (batches > 1 && bytes > window.bytes);
  }

  /// Credit for less than this can wait, since its sender is not stopped by it.
  [[nodiscard]] bool is_half_of(const Window& window) const {
    return 2 * batches >= window.batches || 2 * bytes >= window.bytes;
  }
};

/// A batch on its way over a link.
struct Envelope {
  Sequence sequence{};
  std::uint64_t bytes = 0;
  BatchPtr batch;
};

/// The sending end of a link. It holds nothing back: what a slice has emitted waits at its receivers, and the slice
/// takes no more data while any link is over the window. So the copies of a broadcast always travel together.
struct Link {
  Sequence last_sent{};
  Amount unfinished;
};

/// The place of a slice in each of its links.
struct Position {
  std::map<Peer, Sequence> handled;
  std::map<Peer, Link> sent;
};

}  // namespace streamhub::engine
