#pragma once

#include <ctime>
#include <string>

#include "engine/runtime.hpp"
#include "operators/dccp/options.hpp"
#include "operators/topology.hpp"

namespace streamhub::tools {

/// Writes the JSON of `streamhub status` for a server whose slices are all in this process.
class StatusReporter {
 public:
  std::string report(const operators::Topology& topology, const engine::Graph& graph, const engine::Runtime& runtime,
                     const operators::DccpCounters& counters);

 private:
  /// The share of the machine's cores that the process has used since a report at least a second ago.
  double cpu_share(Time now);

  struct Reading {
    Time wall = Clock::now();
    std::clock_t cpu = std::clock();
  };

  Time started_ = Clock::now();
  Reading older_;
  Reading newer_;
};

}  // namespace streamhub::tools
