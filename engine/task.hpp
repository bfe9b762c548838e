#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "common/time.hpp"
#include "engine/handler.hpp"

namespace streamhub::engine {

/// What a sender is owed once its batch is handled.
struct Receipt {
  Peer sender;
  std::size_t bytes = 0;
};

/// Work that is no slice's input, such as indexing a copy. It is taken to be long.
struct Errand {
  /// A slice whose handler it reads. That starts no write until the errand is done.
  std::optional<SliceId> beside;
  std::function<void()> work;
  /// Called as the host's own functions are, once the work is done.
  std::function<void(Time)> done;

  static Errand to_destroy(std::shared_ptr<void> large) {
    return {std::nullopt, [large = std::move(large)]() mutable { large.reset(); }, {}};
  }
};

/// One call of a handler, or an errand. A driver takes it from the host, runs it on any thread, and gives it back.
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
  std::optional<Errand> errand;

  /// Also drops the input, so that batches are freed while no lock is held.
  void run() {
    if (errand) std::exchange(errand->work, {})();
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
