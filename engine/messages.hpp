// What hosts send each other. Between two hosts, messages arrive once and in order.

#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/layout.hpp"
#include "engine/link.hpp"

namespace streamhub::engine {

/// A batch's place in one link.
struct Leg {
  SliceId from;
  Peer to;
  Sequence sequence{};
};

/// A batch, for any number of slices.
struct Carry {
  std::vector<Leg> legs;
  std::uint64_t bytes = 0;
  BatchPtr batch;
};

struct Credit {
  SliceId sender;
  SliceId receiver;
  Amount finished;
};

/// For the copy of a moving slice: a part of its state, or a change to it.
struct Patch {
  MoveId move{};
  BatchPtr batch;
};

/// For the copy: all of the state.
struct Snapshot {
  MoveId move{};
  std::string bytes;
};

/// For the copy: nothing. Its answer shows that the target is alive, before the slice stops for it.
struct Nudge {
  MoveId move{};
};

/// The copy has taken in one more Patch, Snapshot or Nudge.
struct Applied {
  MoveId move{};
};

struct Refused {
  MoveId move{};
  std::string reason;
};

/// The copy is the slice from here on. The input that was waiting follows.
struct Handover {
  MoveId move{};
  Position position;
};

struct Taken {
  MoveId move{};
};

/// Asks a host to learn these routes and answer. The Answer follows all that it sent by the routes before, and shows
/// that it has all that the caller sent before.
struct Call {
  std::uint64_t number = 0;
  Routes routes;
};

struct Answer {
  std::uint64_t number = 0;
};

using Message = std::variant<Carry, Credit, Patch, Snapshot, Nudge, Applied, Refused, Handover, Taken, Call, Answer>;

struct Parcel {
  HostId peer = nowhere;  ///< Whom it is for, or from.
  Message message;
};

}  // namespace streamhub::engine
