#pragma once

#include <map>
#include <optional>
#include <vector>

#include "common/net/sockets.hpp"
#include "manager/uplink.hpp"

namespace streamhub::manager {

/// The leading manager's end of the uplinks. It keeps what each process last said, and decides nothing.
class Switchboard final : net::Sockets::Owner {
 public:
  struct Caller {
    std::optional<Join> join;
    std::optional<Report> report;
    Meter meter;
    std::uint64_t poll = 0;
    std::uint64_t plan_version = 0;  ///< As last sent.
    int silent_ticks = 0;
    int ticks_outside = 0;  ///< For the manager to count.
    bool rejected = false;
  };

  struct Errand {
    net::SocketId socket{};
    Request request;
  };

  Switchboard(net::Sockets& sockets, int patience) : sockets_(sockets), patience_(patience) {
    sockets_.set_owner(this);
  }
  Switchboard(const Switchboard&) = delete;
  Switchboard& operator=(const Switchboard&) = delete;
  ~Switchboard() override { sockets_.set_owner(nullptr); }

  /// Polls now and then, and hangs up on the silent.
  void tick();

  /// Asks everybody for a heartbeat, and returns the number that those will carry.
  std::uint64_t poll();
  [[nodiscard]] bool all_have_answered(std::uint64_t poll) const;

  /// To the members, and to those that were.
  void publish(const Plan& plan);

  /// Does nothing if the connection has ended.
  void send(net::SocketId socket, const Downward& message);

  std::vector<Errand> take_requests() { return std::exchange(requests_, {}); }
  std::map<net::SocketId, Caller>& callers() { return callers_; }

  /// Null unless that process is connected and has sent a heartbeat.
  [[nodiscard]] const Caller* find(Incarnation incarnation) const;

 private:
  void on_accepted(net::SocketId socket) override { callers_[socket] = {}; }
  void on_frame(net::SocketId socket, std::string_view frame) override;
  void on_closed(net::SocketId socket) override;
  void on_join(net::SocketId socket, Join join);
  void hang_up(net::SocketId socket);

  net::Sockets& sockets_;
  int patience_;
  std::map<net::SocketId, Caller> callers_;
  std::map<Incarnation, net::SocketId> joined_;
  std::vector<Errand> requests_;
  std::uint64_t last_poll_ = 0;
  int ticks_since_poll_ = 0;
};

}  // namespace streamhub::manager
