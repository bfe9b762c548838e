#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "common/net/sockets.hpp"
#include "manager/coordination/registrar.hpp"
#include "manager/options.hpp"
#include "manager/uplink.hpp"

namespace streamhub::manager {

/// What a worker or a gateway has to do with the manager. It registers in ZooKeeper, finds the leader there, gets the
/// plan from it, and sends it heartbeats and requests.
///
/// Every plan that a manager sends has been written to ZooKeeper, so the newest is right, whoever sent it. Without a
/// manager the last plan stays.
class Agent final : net::Sockets::Owner {
 public:
  Agent(Store& store, net::Sockets& sockets, Join join, const CoordinationOptions& options);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent() override { sockets_.set_owner(nullptr); }

  void tick();

  /// Sends a heartbeat if one is due or the report has changed. Only then is `usage` called.
  void report(const Report& report, const std::function<Usage()>& usage);

  /// Each request gets one response, if need be an error. It is repeated to a new manager meanwhile.
  std::uint64_t request(Command command);
  std::vector<Response> take_responses() { return std::exchange(responses_, {}); }

  [[nodiscard]] const Profile& profile() const { return join_.profile; }
  [[nodiscard]] const std::optional<Plan>& plan() const { return plan_; }

  /// Once set, the process should end.
  [[nodiscard]] const std::optional<Error>& rejection() const { return rejection_; }

  /// The name of the manager that it is hearing from, or else nothing.
  [[nodiscard]] std::string manager() const { return heard_ && leader_ ? leader_->name : ""; }
  [[nodiscard]] bool reaches_store() const { return registrar_.is_current(); }

 private:
  struct Pending {
    Command command;
    int ticks = 0;
  };

  void on_frame(net::SocketId socket, std::string_view frame) override;
  void on_closed(net::SocketId socket) override;
  void follow_leader();
  void hang_up();
  void send(const Upward& message);

  net::Sockets& sockets_;
  Join join_;
  int patience_;
  std::optional<Profile> leader_;  // to which `socket_` goes
  std::optional<net::SocketId> socket_;
  bool heard_ = false;
  int silent_ticks_ = 0;
  std::optional<Report> reported_;  // empty when a heartbeat is due
  std::uint64_t poll_ = 0;
  std::optional<Plan> plan_;
  std::optional<Error> rejection_;
  std::map<std::uint64_t, Pending> pending_;
  std::uint64_t last_request_ = 0;
  std::vector<Response> responses_;
  Registrar registrar_;
};

}  // namespace streamhub::manager
