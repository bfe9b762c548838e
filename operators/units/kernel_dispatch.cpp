// DEFCON's dispatcher: which unit gets an event, and under which labels.

#include <algorithm>

#include "operators/units/kernel.hpp"

namespace streamhub::operators::units {
namespace {

/// Of one event in one inbox. Further matches count towards its limit, so that no unit can multiply what is held.
constexpr std::ptrdiff_t most_held_matches = 4;

constexpr std::uint64_t arrival_fuel = 200;

}  // namespace

void Kernel::take(std::string_view channel, const EventBatch& events, std::size_t first,
                  const std::shared_ptr<const security::Provenance>& provenance, const Hold& hold) {
  if (first == events.size() || !interests_.match(channel, events, matches_)) return;
  for (std::size_t event = first; event < events.size(); ++event) {
    if (matches_[event].empty()) continue;
    offer(Message::make({std::string(channel), std::string(events.event(event).bytes()), provenance, now_}).value(),
          matches_[event], hold);
  }
}

void Kernel::publish(const MessagePtr& message, Tenancy& publisher, Tenancy& payer) {
  if (interests_.match(message->channel(), message->events(), matches_)) offer(message, matches_[0], nullptr);
  ++publisher.state.consumed.publications;
  publisher.account->publications.spend(1);
  const auto is_local = [&](const std::string& tag) { return state_.local_tags.contains(tag); };
  if (std::ranges::any_of(message->provenance().label.secrecy, is_local)) return;
  payer.state.unacknowledged += message->contents().bytes.size() + arrival_overhead;
  ports_.send(*message, payer.deployed.record->serial);
}

void Kernel::acknowledge(std::uint64_t tenancy, std::size_t bytes) {
  const auto payer = tenancies_.find(tenancy);
  if (payer == tenancies_.end()) return;
  payer->second.state.unacknowledged -= bytes + arrival_overhead;
  if (payer->second.state.unacknowledged <= limits().window / 2) unpark(payer->second);
}

/// The index's order may depend on what is hidden, and on others' filters.
void Kernel::offer(const MessagePtr& message, std::span<const filter::SubscriptionId> matches, const Hold& hold) {
  sorted_.assign(matches.begin(), matches.end());
  std::ranges::sort(sorted_);
  for (const filter::SubscriptionId id : sorted_) {
    Interest& interest = *interests_.find(id);
    Unit* const unit = find(interest.state.unit);
    if (unit == nullptr) continue;
    if (Verdict verdict = judge(*unit, interest, *message); verdict.view.exists())
      queue(*unit, interest, message, std::move(verdict), hold);
  }
}

Verdict Kernel::judge(Unit& unit, Interest& interest, const Message& message) {
  if (interest.state.is_managed) return judge_for_instance(unit, interest, message, {});
  const Message::Contents& contents = message.contents();
  if (interest.precedent.labels == unit.labels_version && interest.precedent.provenance == contents.provenance)
    return {{{contents.arrived}, contents.bytes}, unit.labels_version};
  const security::Pass& pass = pass_of(unit, message.channel());
  View view = interest.view(message, pass);
  // One with parts or a secret sender may be large, and seldom comes twice.
  const security::Provenance& provenance = message.provenance();
  if (view.exists() && view.sight.hidden == 0 && !interest.outline.loosened && provenance.parts.empty() &&
      provenance.sender_secrecy.empty() && pass.looks_only_at_labels(provenance))
    interest.precedent = {contents.provenance, unit.labels_version};
  return {std::move(view), unit.labels_version};
}

void Kernel::queue(Unit& unit, const Interest& interest, const MessagePtr& message, Verdict verdict, const Hold& hold) {
  Tenancy& tenancy = *unit.tenancy;
  const Work work = interest.work();
  Inbox& inbox = unit.inbox_for(work);
  const bool is_running_free = tenancy.parked.empty();
  const bool may_hold =
      hold && (is_running_free || !is_throttled(tenancy)) &&
      (std::ssize(inbox.due) < most_held_matches || inbox.due.end()[-most_held_matches].message != message);
  const security::Date due = verdict.view.sight.due;
  Arrival arrival{message, interest.state.id, verdict.view.bytes.size() + arrival_overhead, may_hold ? hold : nullptr,
                  std::move(verdict)};
  const bool was_crowded = is_crowded(inbox);
  if (due > now_) embargoed_.insert(unit.state.id);
  if (due > now_ ? inbox.push_for(due, std::move(arrival), limits().inbox)
                 : inbox.push(std::move(arrival), limits().inbox)) {
    tenancy.spend(arrival_fuel);
  } else {
    ++tenancy.state.consumed.dropped;
  }
  list_to_run(unit, work);
  if (!was_crowded && is_crowded(inbox)) crowded_.push_back({unit.state.id, work});
}

/// The labels or the rules may have changed while it waited. Null if its subscription is gone.
Interest* Kernel::renew_verdict(Unit& unit, Arrival& arrival) {
  Interest* const interest = interests_.find(arrival.subscription);
  Verdict& verdict = arrival.verdict;
  if (interest == nullptr || verdict.labels == unit.labels_version) return interest;
  verdict = interest->state.is_managed
                ? judge_for_instance(unit, *interest, *arrival.message, std::move(verdict.contamination))
                : judge(unit, *interest, *arrival.message);
  return interest;
}

/// Null if it is not to be handled, or not yet.
Interest* Kernel::review(Unit& unit, Arrival& arrival) {
  Interest* const interest = renew_verdict(unit, arrival);
  if (interest == nullptr || !arrival.verdict.view.exists()) return nullptr;
  const security::Date due = arrival.verdict.view.sight.due;
  if (due <= now_) return interest;
  unit.inbox_for(interest->work()).push_for(due, std::move(arrival), limits().inbox);
  embargoed_.insert(unit.state.id);
  return nullptr;
}

}  // namespace streamhub::operators::units
