// The production logic of each role, with drivers that take their threads, sockets and time from the World.

#pragma once

#include <functional>
#include <map>
#include <string>

#include "manager/manager.hpp"
#include "tests/simulation/fake_network.hpp"
#include "tests/simulation/fake_store.hpp"
#include "tools/server/member.hpp"

namespace streamhub::simulation {

/// What all processes of one run share.
struct Setting {
  World& world;
  FakeNetwork& network;
  FakeEnsemble& ensemble;
  const tools::Blueprint& blueprint;
  engine::HostOptions host_options;
};

class ManagerProcess {
 public:
  ManagerProcess(const Setting& setting, const std::string& name);

  FakeStore store;

 private:
  void tick();

  World& world_;
  Life life_;
  FakeSockets sockets_;
  manager::Manager manager_;
};

class MemberProcess {
 public:
  /// A client's end of its connection. Nothing lies between it and the DCCP, which makes the promises tight.
  struct Connection {
    std::function<void(protocol::ServerMessage&)> on_message;
    std::function<void()> on_closed;
  };

  MemberProcess(const Setting& setting, const std::string& name, manager::Role role);

  operators::ConnectionId connect(Connection connection);
  void send(operators::ConnectionId connection, std::string_view frame);
  void disconnect(operators::ConnectionId connection);

  [[nodiscard]] bool takes_clients() { return member.dccp() != nullptr && !member.is_leaving(); }

  FakeStore store;

 private:
  void tick();
  void pump_soon();
  void pump();
  void start_tasks();
  void serve(operators::ConnectionId connection);

  World& world_;
  Life life_;
  Life generation_;  // of the tasks that are running
  bool pump_posted_ = false;
  std::uint64_t idle_threads_;
  std::map<operators::ConnectionId, Connection> connections_;
  FakeSockets uplink_;
  FakeSockets peers_;

 public:
  tools::Member member;
};

}  // namespace streamhub::simulation
