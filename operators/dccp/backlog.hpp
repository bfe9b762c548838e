#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "operators/dccp/fifo.hpp"
#include "operators/dccp/options.hpp"
#include "operators/dccp/spill.hpp"

namespace streamhub::operators {

/// The frames that wait for one reader, in order: first those in memory, then those spilled, then the open chunk that
/// new ones are appended to. Chunks hold whole frames, so other frames can be sent between any two.
class Backlog {
 public:
  Backlog(const DccpOptions& options, DccpCounters& counters, const SpillFactory& make_spill)
      : options_(options), counters_(counters), make_spill_(make_spill) {}
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog() { clear(); }

  /// Append whole frames here, then `commit`.
  std::string& open_chunk() { return open_; }

  /// Fails when the backlog is over its limit or cannot be spilled. It must then be cleared.
  Result<> commit();

  /// The oldest chunk, or nothing.
  Result<std::string> take();

  void clear();

  [[nodiscard]] std::size_t size() const { return in_memory_ + spilled_; }

 private:
  void count_memory(std::size_t bytes);
  void count_spilled(std::size_t bytes);
  Result<> spill_open_chunk();

  const DccpOptions& options_;
  DccpCounters& counters_;
  const SpillFactory& make_spill_;

  Fifo<std::string> chunks_;
  std::unique_ptr<Spill> spill_;
  Fifo<std::size_t> spilled_sizes_;
  std::string open_;
  std::size_t committed_ = 0;  // of `open_`
  std::size_t in_memory_ = 0;
  std::size_t spilled_ = 0;
};

}  // namespace streamhub::operators
