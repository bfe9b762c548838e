#pragma once

#include "operators/pipeline.hpp"
#include "tools/server/config.hpp"

namespace streamhub::tools {

/// A configuration, with the graph that it describes.
struct Blueprint {
  /// `dccps` is how many there may be.
  Blueprint(Config given, std::uint16_t dccps)
      : config(std::move(given)),
        topology({config.topology.slices, dccps, config.topology.channels}),
        graph(operators::make_pipeline(topology, config.dccp.limits)) {}
  Blueprint(const Blueprint&) = delete;
  Blueprint& operator=(const Blueprint&) = delete;
  ~Blueprint() = default;

  const Config config;
  const operators::Topology topology;
  const engine::Graph graph;
};

}  // namespace streamhub::tools
