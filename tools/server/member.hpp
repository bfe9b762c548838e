#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "engine/mesh.hpp"
#include "engine/mover.hpp"
#include "manager/coordination/agent.hpp"
#include "operators/dccp/dccp.hpp"
#include "tools/server/blueprint.hpp"

namespace streamhub::tools {

/// All the logic of a worker or a DCCP in a cluster: an agent, and for each generation an engine and its connections.
/// It does no I/O and reads no clock, so the simulator runs it as it is.
///
/// After anything has happened, a driver calls `restart` if that is due, then `take_in`, `give_out` and `flush`. It
/// runs the host's tasks and serves the DCCP's clients. Only `flush` may be called while another thread touches the
/// host.
class Member {
 public:
  struct Ports {
    manager::Store& store;
    net::Sockets& uplink;
    net::Sockets& peers;
    operators::SpillFactory make_spill;
    /// The process's time, CPU and memory.
    std::function<manager::Usage()> measure;
  };

  /// The blueprint must outlive it.
  Member(const Blueprint& blueprint, const manager::Profile& profile, Ports ports,
         const engine::HostOptions& options = {});

  [[nodiscard]] bool is_due_to_restart() const;

  /// Replaces the host and the DCCP, so no task may be running, and no client connected.
  void restart();

  /// Null while it is not in the plan; the second also in a worker.
  engine::Host* host() { return stage_ ? &stage_->host : nullptr; }
  operators::Dccp* dccp() { return stage_ ? stage_->dccp.get() : nullptr; }

  void take_in(Time now);
  void give_out();
  void flush();

  /// Whether serving clients has left something for `take_in`.
  [[nodiscard]] bool has_work() const;

  /// Every manager::tick_interval.
  void tick(Time now);

  /// Has its slices or clients sent elsewhere. It is then done, or after a deadline.
  void leave() { report_.leaving = true; }
  [[nodiscard]] bool is_leaving() const { return report_.leaving; }
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] bool is_overdue() const;
  [[nodiscard]] const std::set<engine::HostId>& unreachable() const { return report_.unreachable; }

  /// A worker has joined; a DCCP has joined, and the slices are placed.
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] const manager::Agent& agent() const { return agent_; }

 private:
  /// What lasts for one generation.
  struct Stage {
    Stage(const Member& member, const manager::Plan& plan, engine::HostId id);

    engine::Membership membership;
    engine::Host host;
    engine::Mover mover;
    engine::Mesh mesh;
    std::unique_ptr<operators::Dccp> dccp;
    std::map<std::uint64_t, operators::Dccp::Inquiry> inquiries;  // by the agent's request
    std::vector<engine::Parcel> mail;
    std::uint64_t plan_version = 0;
    Time next_dccp_tick;
    enum class Farewell : std::uint8_t { unsaid, said, heard } farewell = Farewell::unsaid;
  };

  void follow(Stage& stage, const manager::Plan& plan, Time now);
  void exchange(Stage& stage, operators::Dccp& dccp, Time now);
  void answer_inquiries(Stage& stage, operators::Dccp& dccp);
  [[nodiscard]] Result<std::string> to_json(const manager::Response& response, bool is_status) const;
  [[nodiscard]] bool is_needed(const Stage& stage) const;
  [[nodiscard]] bool has_finished(const Stage& stage) const;
  [[nodiscard]] manager::Usage usage() const;

  const Blueprint& blueprint_;
  Ports ports_;
  engine::HostOptions options_;
  manager::Agent agent_;
  manager::Report report_;
  int ticks_leaving_ = 0;
  int ticks_without_manager_ = 0;
  std::unique_ptr<Stage> stage_;
};

}  // namespace streamhub::tools
