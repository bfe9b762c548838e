#pragma once

#include <cstdint>

#include "common/result.hpp"

namespace streamhub::simulation {

/// What a run has put to the test.
struct Coverage {
  std::uint64_t notifications = 0;
  std::uint64_t moves = 0;
  std::uint64_t failed_moves = 0;
  std::uint64_t hosts_left = 0;

  bool operator==(const Coverage&) const = default;
};

/// One cluster's life, all drawn from the seed: its shape, traffic and subscription churn; moves, drains and joins; and
/// the faults that must cost nothing, which are broken links, ZooKeeper's outages, dead managers and dead targets of
/// moves. Then the faults end, and the cluster must come to rest with every promise kept.
Result<Coverage> run_scenario(std::uint64_t seed);

}  // namespace streamhub::simulation
