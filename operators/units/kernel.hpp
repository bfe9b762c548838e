#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/handler.hpp"
#include "operators/units/interests.hpp"
#include "operators/units/unit.hpp"

namespace streamhub::operators::units {

class Turn;

/// The units of one slice: their lives, DEFCON's dispatcher between them, and the J-Kernel's repository.
///
/// A unit runs in turns, each to its end, so between two calls of `run` its memory and its handles are all of its
/// state. What a unit publishes reaches the others here at once, and goes to the rest of the cluster through `send`.
class Kernel {
 public:
  struct Ports {
    /// The tenancy is charged for it until `acknowledge`.
    std::function<void(const Message&, std::uint64_t tenancy)> send;
    /// Whether a channel's events mean nothing to the server.
    std::function<bool(std::string_view)> is_opaque;
    bool has_other_slices = true;
  };

  /// The bulletin must outlive it.
  Kernel(Bulletin& bulletin, std::uint16_t slice, Ports ports);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// Reads the date, and follows the bulletin. It comes before all else in a task of the slice.
  void begin();

  /// Queues the events from `first` on for the units that they match.
  void take(std::string_view channel, const EventBatch& events, std::size_t first,
            const std::shared_ptr<const security::Provenance>& provenance, const Hold& hold);
  void acknowledge(std::uint64_t tenancy, std::size_t bytes);

  /// For what waits for the clock.
  void pulse();

  /// Until every unit has nothing to do, or must wait.
  void run();

  [[nodiscard]] security::Date now() const { return now_; }

  // kernel_reports.cpp. Each gives encoded events, and leaves out what the reader may not know of.

  [[nodiscard]] std::vector<std::string> list(const security::Standing& reader);
  [[nodiscard]] std::vector<std::string> logs(const security::Standing& reader, std::string_view name);
  [[nodiscard]] std::vector<Consumption> consumption() const;

  // kernel_archive.cpp

  void save(boost::archive::binary_oarchive& archive) const;
  /// Events that had a hold get this one.
  Result<> load(boost::archive::binary_iarchive& archive, const Hold& hold);

 private:
  friend Turn;
  friend Unit;

  struct Binding {
    UnitId owner{};
    std::uint64_t offer = 0;
  };

  /// What moves with the slice, beside the tenancies, the units and their subscriptions.
  struct State {
    std::string secret;
    std::uint64_t last_number = 0;
    /// By service and name. Units that may not know of each other can bind the same.
    std::map<std::pair<std::string, std::string>, std::vector<Binding>> repository;
    /// Tags under which nobody outside the slice can read, each for as long as its maker holds it.
    boost::unordered_flat_map<std::string, UnitId> local_tags;
    /// Deployments up to this serial were made before the slice began, and so have missed events.
    std::uint64_t last_missed = 0;
  };

  [[nodiscard]] const UnitLimits& limits() const { return bulletin_.options().limits; }
  std::uint64_t next_number() { return ++state_.last_number; }
  Unit* find(UnitId id);

  // kernel.cpp: lives
  void follow(const Catalogue& catalogue);
  void follow_rules(std::shared_ptr<const security::Rules> rules);
  Tenancy& add_tenancy(Deployed deployed);
  void start(Tenancy& tenancy, bool has_gap);
  void stop(Tenancy& tenancy, const Tenancy::End& how);
  Result<Unit*> add_unit(Tenancy& tenancy, const Deployed& module, Unit::State state);
  void end(Unit& unit, const std::string& reason, bool is_failure);
  void close(Unit& unit, std::int32_t handle);
  void let_go(const Unit& unit, const std::string& tag);
  void revoke(Unit& owner, std::uint64_t offer);
  void unbind(Unit& owner, const std::string& name);
  void bury();
  void log(Unit& unit, std::string text, bool is_error);
  void relabelled(Unit& unit);
  static security::Standing standing_of(const Tenancy& tenancy, std::string process, std::string_view channel);
  Unit::Door& door_of(Unit& unit, std::string_view channel);
  const security::Pass& pass_of(Unit& unit, std::string_view channel);

  // kernel_dispatch.cpp
  void publish(const MessagePtr& message, Tenancy& publisher, Tenancy& payer);
  void offer(const MessagePtr& message, std::span<const filter::SubscriptionId> matches, const Hold& hold);
  void queue(Unit& unit, const Interest& interest, const MessagePtr& message, Verdict verdict, const Hold& hold);
  Verdict judge(Unit& unit, Interest& interest, const Message& message);
  Interest* renew_verdict(Unit& unit, Arrival& arrival);
  Interest* review(Unit& unit, Arrival& arrival);

  // kernel_running.cpp
  [[nodiscard]] bool is_crowded(const Inbox& inbox) const { return inbox.bytes > limits().inbox / 2; }
  void list_to_run(Unit& unit);
  void list_to_run(Unit& unit, Work work);
  void unpark(Tenancy& tenancy);
  [[nodiscard]] bool is_throttled(Tenancy& tenancy) const;
  [[nodiscard]] bool must_wait(Tenancy& tenancy) const;
  [[nodiscard]] bool can_run(Unit& unit, Work work) const;
  void relieve_crowded();
  void park(Unit& unit, Work work, bool has_run);
  void run_next(Unit& unit, Work work);

  // kernel_reports.cpp
  [[nodiscard]] bool may_read_logs(const security::Pass& pass, const Deployment& record) const;

  // kernel_instances.cpp
  Verdict judge_for_instance(Unit& unit, Interest& interest, const Message& message, NameSet carried);
  Unit* instance_for(Unit& unit, const Interest& interest, const NameSet& secrecy);
  Unit* renew(UnitId& id, Unit& unit, const Interest& interest, const NameSet& secrecy);
  void end_instances(Unit& unit, std::optional<filter::SubscriptionId> subscription);

  Bulletin& bulletin_;
  std::uint16_t slice_;
  Ports ports_;
  State state_;
  std::uint64_t refusals_ = 0;
  security::Gate gate_;
  security::Date now_{};
  std::uint64_t edition_ = 0;
  std::uint64_t first_reading_ = 0;
  Bulletin::News news_;

  std::map<std::uint64_t, Tenancy> tenancies_;  // by the deployment's serial
  boost::unordered_flat_map<UnitId, std::unique_ptr<Unit>> units_;
  Interests interests_;
  Agenda agenda_;
  std::vector<Agenda::Entry> crowded_;
  std::set<UnitId> embargoed_;
  std::set<std::uint64_t> waiting_;  // tenancies with parked units
  std::vector<UnitId> ended_;
  Turn* turn_ = nullptr;  // the innermost
  filter::Matches matches_;
  std::vector<filter::SubscriptionId> sorted_;
};

}  // namespace streamhub::operators::units
