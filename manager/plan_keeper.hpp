#pragma once

#include <functional>
#include <optional>
#include <string>

#include "manager/coordination/store.hpp"
#include "manager/plan.hpp"

namespace streamhub::manager {

/// The plan as it stands in ZooKeeper.
///
/// A write names the version that it replaces, so of two managers that both think they lead, only one goes on from any
/// plan. After a write that failed or went unanswered, the plan is read again before anything else is decided.
class PlanKeeper {
 public:
  /// `on_change` is called after each answer.
  PlanKeeper(Store& store, std::string path, std::function<void()> on_change)
      : store_(store), path_(std::move(path)), on_change_(std::move(on_change)) {}

  /// The last that was read or written, which may be out of date. Empty if the cluster has none yet.
  [[nodiscard]] const std::optional<Plan>& plan() const { return plan_; }

  /// Whether that is what ZooKeeper had, as far as is known, and no call is under way.
  [[nodiscard]] bool may_write() const { return state_ == State::current; }
  [[nodiscard]] const std::optional<Error>& damage() const { return damage_; }

  /// Reads, if it has to; but after a failure not before the next tick.
  void refresh();
  void tick() { resting_ = false; }
  void distrust();

  /// Gives the plan its next version. `done` is told whether it is known to have been written.
  void write(Plan plan, std::function<void(bool)> done);

 private:
  enum class State : std::uint8_t { stale, busy, busy_and_stale, current };

  void settle(bool succeeded);

  Store& store_;
  std::string path_;
  std::function<void()> on_change_;
  State state_ = State::stale;
  bool resting_ = false;
  std::optional<Plan> plan_;
  std::int32_t node_version_ = 0;
  std::optional<Error> damage_;
};

}  // namespace streamhub::manager
