#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/graph.hpp"

namespace streamhub::engine {

/// The place of a slice in each of its links.
struct Position {
  std::map<Peer, Sequence> handled;
  std::map<Peer, Sequence> sent;
};

/// All that a slice needs to go on from where another stopped.
struct SliceState {
  std::unique_ptr<Handler> handler;
  Position position;
};

std::string save_slice(const Graph& graph, SliceId slice, const Handler& handler, const Position& position);

/// Builds a new handler, so a refused snapshot changes nothing and a large one holds nothing up.
Result<SliceState> load_slice(const Graph& graph, SliceId slice, std::string_view snapshot);

}  // namespace streamhub::engine
