#include "tests/simulation/processes.hpp"

#include "client/protocol/codec.hpp"

namespace streamhub::simulation {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t most_threads = 3;

manager::Profile profile_of(World& world, const std::string& name, manager::Role role) {
  return {name, manager::Incarnation{1 + world.below(UINT64_MAX)}, role, name + ":1", name + ":2"};
}

}  // namespace

ManagerProcess::ManagerProcess(const Setting& setting, const std::string& name)
    : store(setting.ensemble),
      world_(setting.world),
      sockets_(setting.network, name + ":1",
               [this] { world_.after(world_.delay(50us), life_.guard([this] { manager_.advance(); })); }),
      manager_(store, sockets_, setting.blueprint.graph,
               {profile_of(world_, name, manager::Role::manager), setting.blueprint.topology.settings()},
               setting.blueprint.config.manager, [](const std::string& /*line*/) {}) {
  world_.after(world_.up_to(manager::tick_interval), life_.guard([this] { tick(); }));
}

void ManagerProcess::tick() {
  manager_.tick();
  check(!manager_.fatal(), "no manager gives up");
  world_.after(manager::tick_interval, life_.guard([this] { tick(); }));
}

MemberProcess::MemberProcess(const Setting& setting, const std::string& name, manager::Role role)
    : store(setting.ensemble),
      world_(setting.world),
      idle_threads_(1 + world_.below(most_threads)),
      uplink_(setting.network, "", [this] { pump_soon(); }),
      peers_(setting.network, name + ":1", [this] { pump_soon(); }),
      member(setting.blueprint, profile_of(world_, name, role),
             {store, uplink_, peers_,
              []() -> Result<std::unique_ptr<operators::Spill>> { return failure("there is no disk"); },
              [this] { return manager::Usage{.uptime = world_.now().time_since_epoch()}; }},
             setting.host_options) {
  world_.after(world_.up_to(manager::tick_interval), life_.guard([this] { tick(); }));
}

void MemberProcess::tick() {
  member.tick(world_.now());
  pump_soon();
  world_.after(manager::tick_interval, life_.guard([this] { tick(); }));
}

void MemberProcess::pump_soon() {
  if (!std::exchange(pump_posted_, true)) world_.after(world_.delay(100us), life_.guard([this] { pump(); }));
}

void MemberProcess::pump() {
  pump_posted_ = false;
  if (member.is_due_to_restart()) {
    generation_ = {};
    idle_threads_ = 1 + world_.below(most_threads);
    for (const auto& [id, connection] : std::exchange(connections_, {})) connection.on_closed();
    member.restart();
  }
  member.take_in(world_.now());
  start_tasks();
  member.give_out();
  member.flush();
  if (operators::Dccp* const dccp = member.dccp()) {
    for (const operators::ConnectionId connection : dccp->take_stirred()) serve(connection);
  }
  if (member.has_work()) pump_soon();
}

/// A task does its work at some moment between its start and its end, and other things happen before and after.
void MemberProcess::start_tasks() {
  for (; member.host() != nullptr && idle_threads_ > 0 && member.host()->has_ready_task(); --idle_threads_) {
    const auto task = std::make_shared<std::optional<engine::Task>>(member.host()->start_task(world_.now()));
    const Duration busy = world_.delay((*task)->errand ? 2ms : 200us);
    world_.after(world_.up_to(busy), generation_.guard([task] { (*task)->run(); }));
    world_.after(busy, generation_.guard([this, task, busy] {
      member.host()->finish_task(std::move(**task), busy, world_.now());
      ++idle_threads_;
      start_tasks();
      pump_soon();
    }));
  }
}

operators::ConnectionId MemberProcess::connect(Connection connection) {
  const operators::ConnectionId id = member.dccp()->open(world_.now());
  connections_[id] = std::move(connection);
  return id;
}

void MemberProcess::send(operators::ConnectionId connection, std::string_view frame) {
  member.dccp()->receive(connection, frame, world_.now());
  pump_soon();
}

void MemberProcess::disconnect(operators::ConnectionId connection) {
  const auto closed = connections_.extract(connection);
  member.dccp()->close(connection);
  closed.mapped().on_closed();
  pump_soon();
}

void MemberProcess::serve(operators::ConnectionId connection) {
  while (connections_.contains(connection)) {
    const std::string output = member.dccp()->take_output(connection, world_.now());
    if (output.empty()) {
      if (member.dccp()->session(connection).phase() >= operators::Session::Phase::lingering) disconnect(connection);
      return;
    }
    net::FrameReader frames;
    for (std::string_view rest = output; const auto frame = frames.next(rest, SIZE_MAX).value();) {
      auto message = protocol::decode_server_message(*frame).value();
      connections_.at(connection).on_message(message);
    }
  }
}

}  // namespace streamhub::simulation
