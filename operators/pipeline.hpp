#pragma once

#include "engine/graph.hpp"
#include "operators/topology.hpp"

namespace streamhub::operators {

/// The graph DCCP → AP → M → EP → DCCP. The topology must outlive it, and name only libraries that exist.
engine::Graph make_pipeline(const Topology& topology, const Limits& limits);

}  // namespace streamhub::operators
