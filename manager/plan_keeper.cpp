#include "manager/plan_keeper.hpp"

namespace streamhub::manager {

using Outcome = Store::Outcome;

void PlanKeeper::refresh() {
  if (state_ != State::stale || resting_ || damage_ || !store_.is_connected()) return;
  state_ = State::busy;
  store_.get(path_, [this](const Store::Reply& reply) {
    if (reply.outcome == Outcome::missing) plan_.reset();
    if (reply.outcome == Outcome::ok) {
      auto loaded = load_plan(reply.data);
      if (loaded) {
        plan_ = std::move(*loaded);
        node_version_ = reply.version;
      } else {
        damage_ = loaded.error().at(path_ + " in ZooKeeper");
      }
    }
    settle(reply.outcome != Outcome::lost && !damage_);
  });
}

void PlanKeeper::distrust() {
  state_ = state_ == State::busy || state_ == State::busy_and_stale ? State::busy_and_stale : State::stale;
}

void PlanKeeper::write(Plan plan, std::function<void(bool)> done) {
  check(may_write(), "a plan is written only over the one that was read");
  state_ = State::busy;
  ++plan.version;
  const std::string bytes = save_plan(plan);
  auto on_reply = [this, plan = std::move(plan), done = std::move(done)](const Store::Reply& reply) mutable {
    const bool written = reply.outcome == Outcome::ok;
    if (written) {
      plan_ = std::move(plan);
      node_version_ = reply.version;
    }
    done(written);
    settle(written);
  };
  if (plan_) {
    store_.set(path_, bytes, node_version_, std::move(on_reply));
  } else {
    store_.create(path_, bytes, Store::Lifetime::lasting, std::move(on_reply));
  }
}

void PlanKeeper::settle(bool succeeded) {
  state_ = succeeded && state_ == State::busy ? State::current : State::stale;
  resting_ = !succeeded;
  on_change_();
}

}  // namespace streamhub::manager
