#pragma once

#include <map>
#include <memory>

#include "engine/arrival.hpp"
#include "engine/departure.hpp"
#include "engine/roll_call.hpp"

namespace streamhub::engine {

/// A host's part in a cluster: it follows the layout, takes what other hosts send, and carries out the steps of moves.
///
/// It acts on what the layout says now, not on orders, and reports where each move stands. So a layout may be skipped
/// or come twice, and any manager can go on where another stopped. It is called as the host is.
class Mover {
 public:
  Mover(Host& host, const Graph& graph, const MigrationOptions& options)
      : host_(host), graph_(graph), options_(options), roll_call_(host) {}

  void follow(const Layout& layout, Time now);
  void accept(Parcel parcel, Time now);
  void tick(Time now);

  [[nodiscard]] std::map<MoveId, Progress> progress() const;

  /// Calls back once every other host has all that this one has sent so far.
  void when_all_is_received(std::function<void()> done) { roll_call_.start({}, std::move(done)); }

 private:
  /// How a target stands with the roll call that it makes first: a slice must not go where some host cannot follow.
  struct Audition {
    Time started;
    Progress progress;
  };

  void create(const Move& move, Time now);
  void clear(const Move& move);

  Host& host_;
  const Graph& graph_;
  MigrationOptions options_;
  RollCall roll_call_;
  std::map<MoveId, std::shared_ptr<Departure>> departures_;
  std::map<MoveId, std::shared_ptr<Arrival>> arrivals_;
  std::map<MoveId, Audition> auditions_;
  std::map<MoveId, bool> cleared_;  // for departures that have reached that step
};

}  // namespace streamhub::engine
