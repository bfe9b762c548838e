#pragma once

#include <cstddef>
#include <optional>

#include <boost/container/deque.hpp>

#include "common/text.hpp"
#include "engine/batch.hpp"

namespace streamhub::engine {

/// How much data a link may have sent that its receiver has not finished with.
struct Window {
  std::size_t batches = 8;
  std::size_t bytes = 4 * mebibyte;
};

/// A batch on its way over a link.
struct Envelope {
  Sequence sequence{};
  std::size_t bytes = 0;
  BatchPtr batch;
};

/// The sending end of a link. It numbers batches, and holds them while it has no credit.
class Link {
 public:
  explicit Link(Sequence last_sent = {}) : last_(last_sent) {}

  void push(BatchPtr batch, std::size_t bytes) { waiting_.push_back({last_ = next(last_), bytes, std::move(batch)}); }

  /// Any credit is enough for the next batch, so one that is larger than the window still passes.
  std::optional<Envelope> pop(const Window& window) {
    if (waiting_.empty() || batches_out_ >= window.batches || bytes_out_ >= window.bytes) return std::nullopt;
    Envelope envelope = std::move(waiting_.front());
    waiting_.pop_front();
    ++batches_out_;
    bytes_out_ += envelope.bytes;
    return envelope;
  }

  /// The receiver has finished with a batch.
  void credit(std::size_t bytes) {
    --batches_out_;
    bytes_out_ -= bytes;
  }

  [[nodiscard]] std::size_t unfinished() const { return batches_out_ + waiting_.size(); }
  [[nodiscard]] Sequence last_sent() const { return last_; }

 private:
  boost::container::deque<Envelope> waiting_;
  Sequence last_;
  std::size_t batches_out_ = 0;
  std::size_t bytes_out_ = 0;
};

}  // namespace streamhub::engine
