#pragma once

#include <cstdint>

#include "common/time.hpp"

namespace streamhub::engine {

/// What a slice's state amounts to.
struct Holdings {
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;      ///< An estimate of their memory.
  std::uint64_t evictions = 0;  ///< What it has had to forget in order to stay bounded.
};

/// What a slice has done since it started. Rates are the differences between two readings.
struct Probe {
  Duration busy{};
  Duration queueing{};  ///< Summed over `batches_in`.
  std::uint64_t tasks = 0;
  std::uint64_t batches_in = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t batches_out = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t network_bytes = 0;  ///< The part of those bytes that came from or went to other hosts.
  std::uint64_t credit_stalls = 0;  ///< Batches that went beyond their link's window.
  std::uint64_t queued = 0;         ///< Batches waiting now.
  Holdings holdings;
};

}  // namespace streamhub::engine
