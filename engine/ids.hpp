#pragma once

#include <compare>
#include <cstdint>
#include <type_traits>

namespace streamhub::engine {

enum class OperatorId : std::uint16_t {};

struct SliceId {
  OperatorId op{};
  std::uint16_t index = 0;

  auto operator<=>(const SliceId&) const = default;
};

/// Data needs credit, and follows the graph's edges. Control needs none, is handled first, and may go to any slice.
/// So control must be small, and bounded by the data that causes it.
enum class Traffic : std::uint8_t { data, control };

/// The far end of a link. Two slices have a link of each kind of traffic, and each link keeps its order.
struct Peer {
  SliceId slice;
  Traffic traffic = Traffic::data;

  auto operator<=>(const Peer&) const = default;
};

/// One life of one process in a cluster.
enum class HostId : std::uint32_t {};
constexpr HostId nowhere{0};

enum class Generation : std::uint64_t {};

/// Numbers the moves of a cluster, from 1.
enum class MoveId : std::uint64_t {};

/// Numbers the batches of a link, from 1.
enum class Sequence : std::uint64_t {};

template <typename Number>
  requires std::is_enum_v<Number>
constexpr Number next(Number number) {
  return static_cast<Number>(static_cast<std::underlying_type_t<Number>>(number) + 1);
}

}  // namespace streamhub::engine
