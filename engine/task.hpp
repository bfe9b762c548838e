#pragma once

#include <cstdint>
#include <vector>

#include "common/time.hpp"
#include "engine/handler.hpp"

namespace streamhub::engine {

/// What a sender is owed once its batch is handled.
struct Receipt {
  Peer sender;
  std::size_t bytes = 0;
};

/// One call of a handler. A driver takes it from the host, runs it on any thread, and gives it back.
struct Task {
  SliceId slice;
  Handler* handler = nullptr;
  Access access = Access::read;
  std::uint64_t cost_class = 0;
  std::uint64_t number = 0;  ///< Its place among the slice's tasks.
  Duration estimate{};
  std::size_t bytes = 0;
  std::vector<Delivery> input;
  std::vector<Receipt> receipts;
  Emitter output;

  /// Also drops the input, so that batches are freed while no lock is held.
  void run() {
    if (input.empty()) return;
    if (access == Access::read) {
      handler->read(input, output);
    } else {
      handler->write(input, output);
    }
    input.clear();
  }
};

}  // namespace streamhub::engine
