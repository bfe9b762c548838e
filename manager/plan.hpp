#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "engine/graph.hpp"
#include "engine/layout.hpp"

namespace streamhub::manager {

using engine::HostId;
using engine::MoveId;
using engine::SliceId;

/// The settings on which all processes of a cluster must agree, by name.
using Shape = std::map<std::string, std::string>;

/// Names each setting that differs.
Result<> check_shape(const Shape& own, const Shape& cluster);

/// A name stands in ZooKeeper's paths, in logs and in tables.
Result<> check_name(std::string_view name);

enum class Role : std::uint8_t { worker, gateway, manager };

/// Random, and new each time that a process starts.
enum class Incarnation : std::uint64_t {};

struct Profile {
  std::string name;
  Incarnation incarnation{};
  Role role = Role::worker;
  std::string address;         ///< For other hosts.
  std::string client_address;  ///< Of a gateway.

  bool operator==(const Profile&) const = default;
};

struct Member {
  Profile profile;
  bool draining = false;  ///< It gives up what it has, and is given nothing.
  bool leaving = false;   ///< It is draining because it has been told to stop.

  bool operator==(const Member&) const = default;
};

struct FinishedMove {
  engine::Move move;
  engine::Progress progress;

  bool operator==(const FinishedMove&) const = default;
};

/// All that the manager knows. It is one node in ZooKeeper, and a change takes effect only once it is written there.
struct Plan {
  std::uint64_t cluster = 0;  ///< Random.
  std::uint64_t version = 0;
  Shape shape;
  std::map<HostId, Member> members;
  engine::Layout layout;
  std::string why_restarted;  ///< What began this generation.
  MoveId last_move{};
  std::vector<FinishedMove> history;  ///< The latest, oldest first.

  bool operator==(const Plan&) const = default;

  [[nodiscard]] std::optional<HostId> find(std::string_view name) const;
  [[nodiscard]] std::optional<HostId> find(Incarnation incarnation) const;
  [[nodiscard]] std::string name_of(HostId host) const;
  [[nodiscard]] std::vector<SliceId> slices_on(HostId host) const;

  /// Whether the slices have hosts. Either all do, or none.
  [[nodiscard]] bool is_placed(const engine::Graph& graph) const;
};

std::string save_plan(const Plan& plan);
Result<Plan> load_plan(std::string_view bytes);

/// One line for the log for each thing that has changed.
std::vector<std::string> describe_changes(const Plan& before, const Plan& after, const engine::Graph& graph);

}  // namespace streamhub::manager
