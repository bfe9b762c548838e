#include "operators/dccp/roster.hpp"

#include <algorithm>

namespace streamhub::operators {
namespace {

using Kind = protocol::Change::Kind;

constexpr std::size_t changes_per_round = 512;

}  // namespace

void Roster::dissolve() {
  if (std::exchange(dissolving_, true)) return;
  requests_.clear();
  started_ = 0;
}

void Roster::request_removals() {
  protocol::Changes removals;
  removals.changes.reserve(ids_.size());
  for (const auto& [number, id] : ids_) removals.changes.push_back({Kind::unsubscribe, number});
  push(std::move(removals));
}

std::vector<Change> Roster::start_round() {
  if (requests_.empty()) request_removals();
  std::vector<protocol::Change>& wanted = requests_.front().changes;
  std::vector<Change> changes;
  for (const std::size_t end = std::min(wanted.size(), started_ + changes_per_round); started_ < end; ++started_) {
    protocol::Change& change = wanted[started_];
    const auto index = static_cast<std::uint32_t>(started_);
    if (const auto known = ids_.find(change.subscription); known != ids_.end() && round_.contains(known->second)) break;
    const auto id = admit(change);
    if (!id) {
      reply_.message.refusals.push_back({index, id.error()});
      continue;
    }
    changes.push_back({*id, change.kind == Kind::subscribe ? std::nullopt : std::optional(table_.partition_of(*id)),
                       change.kind == Kind::unsubscribe ? std::nullopt : std::optional(change.filter)});
    reply_.unsubscribes = reply_.unsubscribes || change.kind == Kind::unsubscribe;
    round_.emplace(*id, Step{std::move(change), index, replicas_});
  }
  return changes;
}

Result<SubscriptionId> Roster::admit(const protocol::Change& change) {
  const auto known = ids_.find(change.subscription);
  if ((known == ids_.end()) != (change.kind == Kind::subscribe)) {
    return bad_input("subscription {} {}", static_cast<std::uint32_t>(change.subscription),
                     known == ids_.end() ? "does not exist" : "exists already");
  }
  if (change.kind != Kind::unsubscribe) STREAMHUB_TRY(table_.take_room(change.filter.size()));
  if (known != ids_.end()) return known->second;

  // It is routed from now on, since its first matches may arrive before its result does.
  auto id = table_.add(session_, change.subscription);
  if (id) {
    ids_.emplace(change.subscription, *id);
  } else {
    table_.release_room(change.filter.size());
  }
  return id;
}

Result<> Roster::on_result(const ChangeResult& result) {
  Step& step = round_.at(result.id);
  if (result.refusal) {
    step.outcome = *result.refusal;
  } else {
    step.taken = true;
  }
  if (--step.replicas_to_hear > 0) return {};
  Result<> agreed;
  if (step.taken && !step.outcome) {
    agreed =
        failure("only some replicas took the filter {}: {}", excerpt(step.change.filter), step.outcome.error().message);
  }
  finish(result.id, step, result.partition);
  round_.erase(result.id);
  return agreed;
}

void Roster::finish(SubscriptionId id, Step& step, std::uint16_t partition) {
  protocol::Change& change = step.change;
  if (!step.taken) {
    reply_.message.refusals.push_back({step.index, step.outcome.error()});
    table_.release_room(change.filter.size());
  }
  if (change.kind == (step.taken ? Kind::unsubscribe : Kind::subscribe)) {
    table_.remove(id);
    ids_.erase(change.subscription);
  } else if (step.taken) {
    table_.record(id, change.filter, partition);
  }
}

std::optional<Roster::Reply> Roster::take_reply() {
  if (is_in_round() || requests_.empty() || started_ < requests_.front().changes.size()) return std::nullopt;
  reply_.message.request = requests_.front().request;
  requests_.pop_front();
  started_ = 0;
  round_.rehash(0);
  return std::exchange(reply_, {});
}

}  // namespace streamhub::operators
