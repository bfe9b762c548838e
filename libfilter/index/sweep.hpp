#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "libfilter/index/findings.hpp"

namespace streamhub::filter::index {

/// How many events a sweep can take.
constexpr std::size_t sweep_width = 256;

/// Whether `sweep` is quicker than `sift` for this many visitors. Its cost hardly depends on their number, while
/// sifting reads a bit vector for each visitor and column.
inline bool is_worth_sweeping(const Block& block, std::size_t visitors) {
  return !block.outlines().empty() && visitors * block.columns().size() >= 320;
}

/// Runs many events through one block at once. `visitors` are positions in `events`.
void sweep(const Block& block, std::span<const std::uint32_t> visitors, std::span<const EventKeys> events,
           Findings& findings);

}  // namespace streamhub::filter::index
