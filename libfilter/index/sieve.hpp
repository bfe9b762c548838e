#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "libfilter/index/block.hpp"

namespace streamhub::filter::index {

/// A member that the columns could neither accept nor reject.
struct Candidate {
  const Member* member;
  SubscriptionId id;
};

using Candidates = std::vector<Candidate, boost::noinit_adaptor<std::allocator<Candidate>>>;

/// Runs an event through a block's columns. `has` is the signature of the event's attributes.
void sift(const Block& block, const EventKeys& event, Signature has, Matches& accepted, Candidates& doubtful);

/// The instruction set that `sift` uses on this machine, such as "AVX2".
std::string_view simd_target();

}  // namespace streamhub::filter::index
