#include "tests/simulation/scenario.hpp"

#include <algorithm>
#include <list>

#include "tests/simulation/clients.hpp"

namespace streamhub::simulation {
namespace {

using namespace std::chrono_literals;
using manager::Plan;
using manager::Role;

constexpr std::uint16_t most_dccps = 16;
constexpr std::size_t counted_channel = 2;
constexpr int steps = 200;

tools::Config draw_config(World& world) {
  const auto one_to = [&](std::uint64_t most) { return static_cast<std::uint16_t>(1 + world.below(most)); };
  tools::Config config;
  config.topology.slices = {one_to(2), one_to(3), world.one_in(4) ? std::uint16_t{2} : std::uint16_t{1}, one_to(2)};
  config.topology.channels["listed"] = {world.one_in(3) ? "linear" : "index", world.one_in(3) ? "kmeans" : "hash"};
  config.manager.coordination.session_timeout = 800ms;
  config.manager.parallel_moves = one_to(4);
  config.manager.first_workers = 1 + one_to(2);
  if (world.one_in(8)) config.migration.backlog = 0;  // so that copies fall behind
  return config;
}

class Scenario {
 public:
  explicit Scenario(std::uint64_t seed)
      : world_(seed),
        blueprint_(draw_config(world_), most_dccps),
        ensemble_(world_, blueprint_.config.manager.coordination.session_timeout),
        setting_{world_, network_, ensemble_, blueprint_, {.window = {.batches = 1 + world_.below(8)}}} {}

  Result<Coverage> run() {
    STREAMHUB_TRY(start_cluster());
    const engine::Generation generation = plan().layout.generation;
    start_clients();
    for (int step = 0; step < steps; ++step) {
      world_.run_for(world_.up_to(world_.one_in(20) ? 100ms : 6ms));
      tidy_up();
      use_clients();
      if (world_.one_in(6)) operate();
      if (world_.one_in(12)) disturb();
    }
    STREAMHUB_TRY(come_to_rest());
    for (Publisher& publisher : publishers_) publisher.publish_some();
    STREAMHUB_TRY(come_to_rest());

    const Plan last = plan();
    if (last.layout.generation != generation)
      return failure("the cluster started afresh, since {}", last.why_restarted);
    STREAMHUB_TRY(verify_holdings(last));
    STREAMHUB_TRY(history_.verify());
    return coverage_of(last);
  }

 private:
  [[nodiscard]] Plan plan() const {
    const auto bytes = ensemble_.data(manager::Paths{blueprint_.config.manager.coordination.root}.plan());
    return bytes ? manager::load_plan(*bytes).value() : Plan();
  }

  std::string new_name(char letter) { return letter + std::to_string(++last_name_); }
  void add_member(Role role) { members_.emplace_back(setting_, new_name(role == Role::worker ? 'w' : 'd'), role); }
  static const std::string& name_of(const MemberProcess& process) { return process.member.agent().profile().name; }

  std::vector<MemberProcess*> staying(Role role) {
    std::vector<MemberProcess*> found;
    for (MemberProcess& process : members_) {
      if (process.member.agent().profile().role == role && process.member.is_ready() &&
          !doomed_.contains(name_of(process))) {
        found.push_back(&process);
      }
    }
    return found;
  }

  Result<> start_cluster() {
    for (std::uint64_t count = 1 + world_.below(2); count > 0; --count) managers_.emplace_back(setting_, new_name('m'));
    for (std::size_t count = 0; count < blueprint_.config.manager.first_workers; ++count) add_member(Role::worker);
    for (std::uint64_t count = 1 + world_.below(2); count > 0; --count) add_member(Role::gateway);
    const auto is_ready = [](const MemberProcess& process) { return process.member.is_ready(); };
    if (!world_.run_until([&] { return std::ranges::all_of(members_, is_ready); }, 20s))
      return failure("it never started");
    return {};
  }

  void start_clients() {
    for (std::size_t channel = 0; channel < counted_channel; ++channel) {
      publishers_.emplace_back(world_, history_, channel, 1 + world_.below(4));
      add_subscriber(channel).change(5, false);
    }
    publishers_.emplace_back(world_, history_, counted_channel, 1);
    if (world_.one_in(5))
      add_subscriber(0).change(300 * std::size_t{blueprint_.topology.slices().m}, true);  // several parts
  }

  Subscriber& add_subscriber(std::size_t channel) {
    Subscriber& subscriber = subscribers_.emplace_back(world_, history_, channel);
    const auto dccps = staying(Role::gateway);
    subscriber.connect(*world_.pick(dccps));
    return subscriber;
  }

  /// Ends the processes that are done, and finds another DCCP for the clients that need one.
  void tidy_up() {
    members_.remove_if([](const MemberProcess& process) { return process.member.is_done(); });
    for (Operator& one : operators_) {
      if (one.is_settled()) one.disconnect();
    }
    operators_.remove_if([](const Operator& one) { return one.is_settled(); });
    const auto dccps = staying(Role::gateway);
    const auto reconnect = [&](SimulatedClient& client) {
      if (client.dccp() == nullptr && !dccps.empty()) client.connect(*world_.pick(dccps));
    };
    std::ranges::for_each(publishers_, reconnect);
    std::ranges::for_each(operators_, reconnect);
  }

  void use_clients() {
    for (std::uint64_t burst = world_.one_in(15) ? 12 : 1; burst > 0; --burst) world_.pick(publishers_).publish_some();
    Subscriber& subscriber = world_.pick(subscribers_);
    if (world_.one_in(2) && subscriber.dccp() != nullptr && !subscriber.counts())
      subscriber.change(1 + world_.below(3), false);
    if (world_.one_in(40)) add_subscriber(world_.below(counted_channel)).change(3, false);
    if (world_.one_in(100) && blueprint_.topology.slices().m_replicas == 1)
      add_subscriber(counted_channel).subscribe_to_every(3);
    if (world_.one_in(100)) world_.pick(publishers_).disconnect();
    if (world_.one_in(100)) {
      subscriber.dismiss();
      subscriber.disconnect();
    }
  }

  void ask(std::vector<std::string> command) { operators_.emplace_back(world_, history_, std::move(command)); }

  void operate() {
    const auto workers = staying(Role::worker);
    const auto dccps = staying(Role::gateway);
    const std::uint64_t choice = world_.below(24);
    if (choice == 0 && last_name_ < most_dccps) {
      add_member(Role::gateway);
    } else if (choice == 1) {
      add_member(Role::worker);
    } else if (choice == 2 && dccps.size() > 1) {
      stop(*world_.pick(dccps));
    } else if (choice == 3 && workers.size() > 1) {
      stop(*world_.pick(workers));
    } else if (choice == 4) {
      ask({"drain", name_of(*world_.pick(workers))});
    } else if (choice == 5) {
      ask({});
    } else {
      std::vector<engine::SliceId> slices = blueprint_.graph.slices();
      slices.erase(slices.begin(), slices.begin() + most_dccps);
      std::vector<std::string> words{"move", blueprint_.graph.name_of(world_.pick(slices)),
                                     name_of(*world_.pick(workers))};
      if (world_.one_in(6)) words.emplace_back("stop-and-copy");
      ask(std::move(words));
    }
  }

  /// As SIGTERM does.
  void stop(MemberProcess& process) {
    doomed_.insert(name_of(process));
    for (Subscriber& subscriber : subscribers_) {
      if (subscriber.dccp() == &process) subscriber.dismiss();
    }
    process.member.leave();
  }

  void disturb() {
    switch (world_.below(12)) {
      case 0: network_.damage_next_frame(); break;
      case 1: ensemble_.disturb_a_client(world_.up_to(300ms), false); break;
      case 2: ensemble_.disturb_a_client(world_.up_to(300ms), true); break;
      case 3: replace_a_manager(); break;
      case 4:
      case 5: kill_an_empty_worker(); break;
      default: network_.reset_a_connection();
    }
  }

  void replace_a_manager() {
    managers_.front().store.crash();
    managers_.pop_front();
    managers_.emplace_back(setting_, new_name('m'));
  }

  /// One that may be the target of moves, none of which has come to its switch.
  void kill_an_empty_worker() {
    const Plan now = plan();
    const auto workers = staying(Role::worker);
    MemberProcess& victim = *world_.pick(workers);
    const engine::HostId host = victim.member.host()->id();
    const bool is_needed = std::ranges::any_of(now.layout.moves, [&](const engine::Move& move) {
      return move.source == host || (move.target == host && move.step > engine::Step::copying);
    });
    if (is_needed || !now.slices_on(host).empty() || workers.size() < 2) return;
    victim.store.crash();
    members_.remove_if([&](const MemberProcess& process) { return &process == &victim; });
  }

  Result<> come_to_rest() {
    Result<> rest;
    for (int round = 0; round < 600; ++round) {
      tidy_up();
      rest = is_at_rest();
      if (rest) break;
      world_.run_for(100ms);
    }
    return rest;
  }

  Result<> is_at_rest() {
    const auto is_settled = [](const SimulatedClient& client) { return client.is_settled(); };
    if (std::ranges::any_of(subscribers_, &Subscriber::was_cut_off)) {
      return failure("a subscriber lost its connection; this generation began since {}", plan().why_restarted);
    }
    if (!std::ranges::all_of(publishers_, is_settled)) return failure("a publication is never acknowledged");
    if (!std::ranges::all_of(subscribers_, is_settled)) return failure("a change is never acknowledged");
    if (!operators_.empty()) return failure("a command is never answered");
    const Plan now = plan();
    if (!now.layout.moves.empty()) return failure("a move never ends");
    if (now.members.size() != members_.size()) return failure("the plan does not list the processes that there are");
    if (std::ranges::any_of(members_, [](const MemberProcess& one) { return one.member.is_leaving(); })) {
      return failure("a process never leaves");
    }
    return verify_holdings(now);
  }

  /// Each slice is where the plan says and nowhere else, and the M slices hold just the live subscriptions.
  Result<> verify_holdings(const Plan& now) {
    std::uint64_t held = 0;
    for (MemberProcess& process : members_) {
      const engine::Host* const host = process.member.host();
      if (host == nullptr) return failure("{} is no member", name_of(process));
      for (const auto& [slice, route] : now.layout.routes) {
        if (host->holds(slice) != (route.host == host->id()))
          return failure("{} is misplaced", blueprint_.graph.name_of(slice));
      }
      for (const auto& [slice, probe] : host->probes()) held += probe.holdings.items;
    }
    std::uint64_t live = 0;
    for (const Subscriber& subscriber : subscribers_)
      live += subscriber.subscriptions() * blueprint_.topology.slices().m_replicas;
    if (held != live) return failure("the slices hold {} subscriptions, and not {}", held, live);
    return {};
  }

  [[nodiscard]] Coverage coverage_of(const Plan& last) const {
    Coverage coverage{.hosts_left = static_cast<std::uint64_t>(last.layout.last_host) - last.members.size()};
    for (const History::Subscriber& subscriber : history_.subscribers)
      coverage.notifications += subscriber.notifications.size();
    for (const manager::FinishedMove& move : last.history) {
      ++(move.progress.reached == engine::Milestone::failed ? coverage.failed_moves : coverage.moves);
    }
    return coverage;
  }

  World world_;
  tools::Blueprint blueprint_;
  FakeNetwork network_{world_};
  FakeEnsemble ensemble_;
  Setting setting_;
  History history_;
  std::uint64_t last_name_ = 0;
  std::set<std::string> doomed_;
  std::list<ManagerProcess> managers_;
  std::list<MemberProcess> members_;
  std::list<Publisher> publishers_;
  std::list<Subscriber> subscribers_;
  std::list<Operator> operators_;
};

}  // namespace

Result<Coverage> run_scenario(std::uint64_t seed) { return Scenario(seed).run(); }

}  // namespace streamhub::simulation
