// When a unit runs, and when it must wait.

#include <algorithm>
#include <functional>

#include "operators/units/kernel.hpp"
#include "operators/units/turn.hpp"

namespace streamhub::operators::units {
namespace {

/// Then the other units have their turns.
constexpr std::size_t turns_in_a_row = 16;

}  // namespace

void Kernel::list_to_run(Unit& unit) {
  for (const Work work : {Work::own, Work::managed}) list_to_run(unit, work);
}

void Kernel::list_to_run(Unit& unit, Work work) {
  if (!unit.has(work) || std::exchange(unit.is_listed_for(work), true)) return;
  if (turn_ != nullptr) {
    agenda_.add_woken(unit.state.id, work);
  } else {
    agenda_.add(unit.state.id, work);
  }
}

void Kernel::pulse() {
  std::erase_if(embargoed_, [&](UnitId id) {
    Unit& unit = *units_.at(id);
    unit.state.inbox.end_embargoes(now_);
    unit.state.managed.end_embargoes(now_);
    list_to_run(unit);
    return unit.state.inbox.embargoed.empty() && unit.state.managed.embargoed.empty();
  });
  for (const std::uint64_t serial : std::set(waiting_)) unpark(tenancies_.at(serial));
}

void Kernel::unpark(Tenancy& tenancy) {
  if (tenancy.parked.empty()) return;
  waiting_.erase(tenancy.deployed.record->serial);
  // Or one with a backlog would always take all that the deployment may have.
  std::ranges::stable_partition(tenancy.parked, std::logical_not(), &Tenancy::Parked::has_run);
  for (const Tenancy::Parked& entry : std::exchange(tenancy.parked, {})) agenda_.add(entry.unit, entry.work);
}

bool Kernel::is_throttled(Tenancy& tenancy) const {
  const Time now(now_);
  return !tenancy.fuel.is_left(now) || !tenancy.account->publications.is_left(now);
}

/// One that waits for the cluster holds up the publishers of its events. One that is over its own rate hurts only
/// itself.
void Kernel::park(Unit& unit, Work work, bool has_run) {
  unit.tenancy->parked.push_back({unit.state.id, work, has_run});
  waiting_.insert(unit.tenancy->deployed.record->serial);
  Inbox& inbox = unit.inbox_for(work);
  const auto has_hold = [](const Arrival& arrival) { return arrival.hold != nullptr; };
  if (!is_throttled(*unit.tenancy) || std::ranges::none_of(inbox.due, has_hold)) return;
  for (Arrival& arrival : std::exchange(inbox.due, {})) {
    inbox.bytes -= arrival.bytes;
    if (std::exchange(arrival.hold, nullptr)) {
      if (renew_verdict(unit, arrival) == nullptr) continue;
      arrival.bytes = arrival.verdict.view.bytes.size() + arrival_overhead;
    }
    if (!inbox.push(std::move(arrival), limits().inbox)) ++unit.tenancy->state.consumed.dropped;
  }
}

bool Kernel::must_wait(Tenancy& tenancy) const {
  return tenancy.state.unacknowledged > limits().window || is_throttled(tenancy);
}

bool Kernel::can_run(Unit& unit, Work work) const {
  return !unit.has_ended && unit.has(work) && !must_wait(*unit.tenancy);
}

void Kernel::run() {
  for (; const auto entry = agenda_.next(); bury()) {
    Unit* const unit = find(entry->unit);
    if (unit == nullptr) continue;
    const Work work = entry->work;
    // Instances come last, and so have all of a round to catch up with.
    const std::size_t most = work == Work::own ? turns_in_a_row : unit->state.managed.due.size();
    std::size_t turns = 0;
    for (; turns < most && can_run(*unit, work); ++turns) {
      run_next(*unit, work);
      relieve_crowded();
    }
    if (unit->has_ended) continue;
    if (unit->has(work) && must_wait(*unit->tenancy)) {
      park(*unit, work, turns > 0);
    } else {
      unit->is_listed_for(work) = false;
      list_to_run(*unit, work);
    }
  }
}

/// Nothing holds up a unit that publishes to its neighbours. So one whose inbox is filling runs out of turn.
void Kernel::relieve_crowded() {
  while (!crowded_.empty()) {
    const Work work = crowded_.back().work;
    Unit* const unit = find(crowded_.back().unit);
    if (unit != nullptr && is_crowded(unit->inbox_for(work)) && can_run(*unit, work)) {
      run_next(*unit, work);
    } else {
      crowded_.pop_back();
    }
  }
}

void Kernel::run_next(Unit& unit, Work work) {
  if (work == Work::own && unit.state.arguments) {
    const MessagePtr arguments = Message::make({.bytes = *std::exchange(unit.state.arguments, std::nullopt)}).value();
    Turn(unit, arguments, View{{now_}, arguments->contents().bytes}).run(unit::Entry::start, 0);
    return;
  }
  Arrival arrival = unit.inbox_for(work).pop();
  if (!arrival.message) {
    if (work == Work::own) Turn(unit).run(unit::Entry::gap, 0);
  } else if (const Interest* const interest = review(unit, arrival)) {
    Unit* const reader = work == Work::own ? &unit : instance_for(unit, *interest, arrival.verdict.contamination);
    if (reader == nullptr) return;
    // A lasting instance may have changed its labels.
    const bool is_judged = work == Work::own || reader->state.id == unit.state.instances.passing;
    Turn(*reader, std::move(arrival.message), is_judged ? std::optional(arrival.verdict.view) : std::nullopt)
        .run(unit::Entry::event, interest->state.handle);
  }
}

}  // namespace streamhub::operators::units
