// The frames between two hosts. Each is one versioned and checksummed archive.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph.hpp"
#include "engine/messages.hpp"

namespace streamhub::engine {

/// Says which hosts may talk to each other.
struct Membership {
  std::uint64_t cluster = 0;
  Generation generation{};

  bool operator==(const Membership&) const = default;
};

/// The first frame in each direction.
struct Greeting {
  Membership membership;
  HostId from = nowhere;
  HostId to = nowhere;
  std::uint64_t received = 0;  ///< The last packet, over all earlier connections.
};

struct Packet {
  std::uint64_t number = 0;  ///< From 1. Zero for one that has no messages, which is never sent again.
  std::uint64_t received = 0;
  std::vector<Message> messages;
};

std::string encode(const Greeting& greeting);
std::string encode(const Packet& packet, const Codec& codec);

Result<Greeting> decode_greeting(std::string_view frame);

/// Also refuses one that names a slice which the graph lacks.
Result<Packet> decode_packet(std::string_view frame, const Graph& graph, const Codec& codec);

}  // namespace streamhub::engine
