#pragma once

#include <deque>
#include <memory>
#include <variant>

#include "engine/host.hpp"

namespace streamhub::engine {

/// The target's side of a move: a copy that takes in state, as errands, and no input until it is handed the slice.
class Arrival : public std::enable_shared_from_this<Arrival> {
 public:
  using Part = std::variant<Patch, Snapshot, Nudge>;

  Arrival(Host& host, const Graph& graph, const Move& move)
      : host_(host), graph_(graph), move_(move), copy_(graph[move.slice.op].make_handler(move.slice)) {}

  void take(Part part);

  /// The source hands over only once it has heard that every part is in, so this cannot fail.
  void activate(Position position, Time now);

  /// Drops the copy, if it has not become the slice.
  void abandon();

 private:
  void apply_next();
  Result<> apply(const Part& part);

  Host& host_;
  const Graph& graph_;
  Move move_;
  std::shared_ptr<Handler> copy_;  // while `busy_`, only the errand touches it
  std::deque<Part> waiting_;
  bool busy_ = false;
  bool abandoned_ = false;
};

}  // namespace streamhub::engine
