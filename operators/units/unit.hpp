// A tenancy is a deployment at work in a slice: a first unit, its descendants, and their managed instances.

#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "operators/units/agenda.hpp"
#include "operators/units/bulletin.hpp"
#include "operators/units/handles.hpp"
#include "operators/units/inbox.hpp"
#include "operators/units/logbook.hpp"
#include "security/authority.hpp"

namespace streamhub::operators::units {

class Kernel;

struct Tenancy {
  /// How its first unit has ended.
  struct End {
    std::string reason;
    bool is_failure = false;
    NameSet secrecy;
  };

  /// A unit of it that has events, but must wait.
  struct Parked {
    UnitId unit{};
    Work work = Work::own;
    bool has_run = false;  ///< Just before.
  };

  /// What moves with its slice.
  struct State {
    UnitId first{};
    std::string grants;  ///< The labels and privileges that its service had when it started.
    std::optional<End> end;
    Logbook log;
    Consumption consumed;
    std::uint64_t unacknowledged = 0;  ///< Bytes.
  };

  void spend(std::uint64_t amount) {
    state.consumed.fuel += amount;
    fuel.spend(amount);
  }

  Deployed deployed;
  State state;
  security::Allowance fuel;
  security::Account* account = nullptr;
  std::vector<Parked> parked;
};

/// A module and its protection domain. All that it asks for goes to the kernel.
struct Unit final : security::Host {
  /// Those of its managed subscriptions.
  struct Instances {
    std::map<std::pair<filter::SubscriptionId, NameSet>, UnitId> lasting;  ///< By the secrecy beyond the unit's own.
    UnitId passing{};  ///< It is reset for each event that has no lasting one.
    Labels labels;     ///< Of the unit, when those were made.
  };

  /// What moves with its slice, beside its memory.
  struct State {
    UnitId id{};
    std::string name;          ///< Also its name as a sender. A child's is its parent's, with a number.
    bool is_instance = false;  ///< Of a managed subscription.
    security::Authority authority;
    Handles handles;
    std::map<std::uint64_t, std::int32_t> offers;  ///< The method of each.
    std::map<std::string, std::uint64_t> bindings;
    Instances instances;
    std::set<UnitId> children;
    std::uint64_t children_started = 0;
    std::uint32_t descendants_left = 0;
    std::optional<std::string> arguments;  ///< Until it has started.
    Inbox inbox;
    Inbox managed;
    std::uint64_t fuel_used = 0;
    std::uint64_t events = 0;
  };

  /// A pass, and the state of the labels that it has.
  struct Door {
    security::Pass pass;
    std::uint64_t labels = 0;
    std::unique_ptr<security::Pass> of_instances;  ///< To try an event under the labels that an instance would have.
  };

  Unit(Kernel& its_kernel, Tenancy& its_tenancy) : kernel(&its_kernel), tenancy(&its_tenancy) {}

  std::int32_t serve(security::Import import, const security::Arguments& arguments) override;

  [[nodiscard]] const Labels& labels() const { return state.authority.labels; }
  [[nodiscard]] const std::string& service() const { return tenancy->deployed.record->service; }
  Inbox& inbox_for(Work work) { return work == Work::own ? state.inbox : state.managed; }
  bool has(Work work) { return !inbox_for(work).due.empty() || (work == Work::own && state.arguments); }

  /// On the agenda, or parked.
  bool& is_listed_for(Work work) { return listings[static_cast<std::size_t>(work)]; }

  Kernel* kernel;
  Tenancy* tenancy;
  Deployed module;
  std::unique_ptr<security::Instance> instance;
  State state;

  std::uint64_t labels_version = 0;  ///< Unique in the slice, and new whenever its labels or the rules change.
  std::uint64_t converses_with = 0;  ///< The `labels_version` of a callee that it may call.
  std::list<Door> doors;
  std::array<bool, 2> listings{};
  bool is_running = false;
  bool has_ended = false;
};

}  // namespace streamhub::operators::units
