#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "libfilter/index/findings.hpp"

namespace streamhub::filter::index {

/// A block that an event has to be run through.
struct Visit {
  const Block* block;
  std::uint32_t event;
};

/// Runs events through the columns of blocks.
void sift(std::span<const Visit> visits, std::span<const EventKeys> events, Findings& findings);

/// The instruction set that `sift` uses on this machine, such as "AVX2".
std::string_view simd_target();

}  // namespace streamhub::filter::index
