#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/graph.hpp"
#include "engine/link.hpp"

namespace streamhub::engine {

/// All that a slice needs to go on from where another stopped.
struct SliceState {
  std::shared_ptr<Handler> handler;
  Position position;
};

std::string save_slice(const Graph& graph, SliceId slice, const Handler& handler, const Position& position);

/// Builds a new handler, so a refused snapshot changes nothing and a large one holds nothing up.
Result<SliceState> load_slice(const Graph& graph, SliceId slice, std::string_view snapshot);

}  // namespace streamhub::engine
