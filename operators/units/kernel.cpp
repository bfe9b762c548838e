// The lives of tenancies and units.

#include "operators/units/kernel.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "common/overloaded.hpp"

namespace streamhub::operators::units {
namespace {

/// How far a deployment may run ahead of its rate of fuel. Its rivals wait meanwhile.
constexpr double burst_seconds = 0.2;

constexpr std::size_t most_doors = 16;
constexpr std::uint64_t instantiation_fuel = 200'000;

std::string grants_of(const security::Service& service) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", fmt::join(service.secrecy, " "), fmt::join(service.confined, " "),
                     fmt::join(service.integrity, " "), fmt::join(service.trust, " "),
                     fmt::join(service.delegate, " "));
}

}  // namespace

Kernel::Kernel(Bulletin& bulletin, std::uint16_t slice, Ports ports)
    : bulletin_(bulletin),
      slice_(slice),
      ports_(std::move(ports)),
      state_{security::Digest::of(bulletin.options().entropy()).bytes()},
      gate_(bulletin.options().access, refusals_),
      interests_(bulletin.options().events) {
  if (const auto catalogue = bulletin.news().catalogue) state_.last_missed = catalogue->latest_serial;
}

Kernel::~Kernel() = default;

Unit* Kernel::find(UnitId id) {
  const auto found = units_.find(id);
  return found == units_.end() || found->second->has_ended ? nullptr : found->second.get();
}

void Kernel::begin() {
  now_ = gate_.date();
  const std::uint64_t edition = bulletin_.edition();
  if (std::exchange(edition_, edition) == edition) return;
  const Bulletin::News earlier = std::exchange(news_, bulletin_.news());
  if (news_.rules != earlier.rules) follow_rules(news_.rules);
  if (news_.catalogue && news_.catalogue->reading >= first_reading_) follow(*news_.catalogue);
}

void Kernel::follow(const Catalogue& catalogue) {
  for (auto next = tenancies_.begin(); next != tenancies_.end();) {
    const auto listed = catalogue.deployments.find(next->second.deployed.record->full_name());
    if (listed != catalogue.deployments.end() && listed->second.record->serial == next->first) {
      ++next;
      continue;
    }
    stop(next->second, {});
    waiting_.erase(next->first);
    next = tenancies_.erase(next);
  }
  std::map<std::uint64_t, const Deployed*> fresh;
  for (const auto& [name, deployed] : catalogue.deployments) {
    if (deployed.record->slice == slice_ && !tenancies_.contains(deployed.record->serial))
      fresh[deployed.record->serial] = &deployed;
  }
  for (const auto& [serial, deployed] : fresh)
    start(add_tenancy(*deployed), serial <= std::max(state_.last_missed, news_.first_serial));
}

/// A unit's memory may hold anything that its labels have let it read. So it starts afresh if those lose their ground.
void Kernel::follow_rules(std::shared_ptr<const security::Rules> rules) {
  gate_.follow(std::move(rules), bulletin_.options().access.secret);
  std::set<const Tenancy*> unfounded;
  for (const auto& [id, unit] : units_) {
    unit->doors.clear();
    relabelled(*unit);
    if (!unit->state.authority.stands(gate_.rules())) unfounded.insert(unit->tenancy);
  }
  for (auto& [serial, tenancy] : tenancies_) {
    const Result<> allowed = gate_.issue(standing_of(tenancy, {}, {})).allow_hosting();
    const std::string grants = allowed ? grants_of(gate_.rules().service(tenancy.deployed.record->service)) : "";
    if (grants == tenancy.state.grants && !unfounded.contains(&tenancy)) continue;
    stop(tenancy, {"the policy has changed its labels or privileges"});
    start(tenancy, true);
  }
}

Tenancy& Kernel::add_tenancy(Deployed deployed) {
  const Deployment& record = *deployed.record;
  Tenancy fresh{std::move(deployed),
                {.consumed = {record.service, record.name}},
                security::Allowance(limits().fuel_rate, burst_seconds)};
  fresh.account = &gate_.issue(standing_of(fresh, {}, {})).account();
  return tenancies_.emplace(record.serial, std::move(fresh)).first->second;
}

void Kernel::start(Tenancy& tenancy, bool has_gap) {
  const Deployment& record = *tenancy.deployed.record;
  const security::Service& granted = gate_.rules().service(record.service);
  const Result<> allowed = gate_.issue(standing_of(tenancy, {}, {})).allow_hosting();
  tenancy.state.grants = allowed ? grants_of(granted) : "";
  tenancy.state.end.reset();
  if (allowed && record.is_template) return;

  const auto first = !allowed ? allowed.error()
                              : add_unit(tenancy, tenancy.deployed,
                                         {.name = record.name,
                                          .authority = security::Authority::of(granted, record.service),
                                          .descendants_left = limits().descendants,
                                          .arguments = record.arguments});
  if (!first) {
    tenancy.state.end = {first.error().message, true};
    tenancy.state.log.add({now_, next_number(), record.name, true, "it cannot start: " + first.error().message});
    return;
  }
  tenancy.state.first = (*first)->state.id;
  if (has_gap) (*first)->state.inbox.push_gap();
  list_to_run(**first);
}

void Kernel::stop(Tenancy& tenancy, const Tenancy::End& how) {
  if (Unit* const first = find(tenancy.state.first)) end(*first, how.reason, how.is_failure);
  bury();
}

Result<Unit*> Kernel::add_unit(Tenancy& tenancy, const Deployed& module, Unit::State state) {
  if (!module.program) return module.program.error();
  if (units_.size() >= limits().total)
    return failure("the slice has reached its limit of {} units (units.total)", format_count(limits().total));
  tenancy.spend(instantiation_fuel);
  auto unit = std::make_unique<Unit>(*this, tenancy);
  auto instance = (*module.program)->instantiate(*unit);
  if (!instance) return instance.error();
  if (state.id == UnitId()) state.id = UnitId{next_number()};
  unit->module = module;
  unit->instance = std::move(*instance);
  unit->state = std::move(state);
  relabelled(*unit);
  const UnitId id = unit->state.id;
  return (units_[id] = std::move(unit)).get();
}

/// It may be running, so it is only marked. Nobody can reach it any more.
void Kernel::end(Unit& unit, const std::string& reason, bool is_failure) {
  if (std::exchange(unit.has_ended, true)) return;
  ended_.push_back(unit.state.id);
  Tenancy::State& tenancy = unit.tenancy->state;
  if (is_failure) ++tenancy.consumed.failures;
  if (!reason.empty()) log(unit, "it has ended: " + reason, is_failure);
  if (tenancy.first == unit.state.id) tenancy.end = {reason, is_failure, unit.labels().output.secrecy};
  for (const UnitId id : unit.state.children) {
    if (Unit* const child = find(id)) end(*child, {}, false);
  }
}

void Kernel::bury() {
  while (!ended_.empty()) {
    const UnitId id = ended_.back();
    ended_.pop_back();
    Unit& unit = *units_.at(id);
    for (std::size_t slot = 0; slot < unit.state.handles.slots.size(); ++slot) {
      const std::int32_t handle = Handles::first + static_cast<std::int32_t>(slot);
      if (unit.state.handles.find(handle) != nullptr) close(unit, handle);
    }
    while (!unit.state.bindings.empty()) unbind(unit, std::string(unit.state.bindings.begin()->first));
    embargoed_.erase(id);
    units_.erase(id);
  }
}

void Kernel::close(Unit& unit, std::int32_t handle) {
  const Overloaded cases{
      [&](const TagHandle& tag) {
        unit.state.authority.drop(tag.name);
        if (!unit.state.authority.holdings.contains(tag.name)) let_go(unit, tag.name);
      },
      [&](const Subscribed& subscribed) {
        if (interests_.find(subscribed.id)->state.is_managed) end_instances(unit, subscribed.id);
        interests_.remove(subscribed.id);
        --unit.tenancy->account->subscriptions;
      },
      [&](const Child& child) {
        unit.state.children.erase(child.id);
        if (Unit* const living = find(child.id)) end(*living, {}, false);
      },
      [](const auto& /*other*/) {},
  };
  std::visit(cases, unit.state.handles.take(handle));
}

void Kernel::let_go(const Unit& unit, const std::string& tag) {
  const auto local = state_.local_tags.find(tag);
  if (local != state_.local_tags.end() && local->second == unit.state.id) state_.local_tags.erase(local);
}

void Kernel::revoke(Unit& owner, std::uint64_t offer) {
  owner.state.offers.erase(offer);
  std::vector<std::string> names;
  for (const auto& [name, bound] : owner.state.bindings) {
    if (bound == offer) names.push_back(name);
  }
  for (const std::string& name : names) unbind(owner, name);
}

void Kernel::unbind(Unit& owner, const std::string& name) {
  if (owner.state.bindings.erase(name) == 0) return;
  const auto entry = state_.repository.find({owner.service(), name});
  std::erase_if(entry->second, [&](const Binding& binding) { return binding.owner == owner.state.id; });
  if (entry->second.empty()) state_.repository.erase(entry);
}

void Kernel::log(Unit& unit, std::string text, bool is_error) {
  unit.tenancy->state.log.add(
      {now_, next_number(), unit.state.name, is_error, std::move(text), unit.labels().output.secrecy});
}

void Kernel::relabelled(Unit& unit) {
  unit.labels_version = next_number();
  unit.converses_with = 0;
}

security::Standing Kernel::standing_of(const Tenancy& tenancy, std::string process, std::string_view channel) {
  const Deployment& record = *tenancy.deployed.record;
  return {record.service, std::move(process), record.address, std::string(channel)};
}

Unit::Door& Kernel::door_of(Unit& unit, std::string_view channel) {
  auto door = std::ranges::find_if(unit.doors, [&](const auto& one) { return one.pass.standing().channel == channel; });
  if (door == unit.doors.end()) {
    if (unit.doors.size() == most_doors) unit.doors.pop_front();
    door = unit.doors.insert(door, {gate_.issue(standing_of(*unit.tenancy, unit.state.name, channel))});
  }
  return *door;
}

const security::Pass& Kernel::pass_of(Unit& unit, std::string_view channel) {
  Unit::Door& door = door_of(unit, channel);
  if (std::exchange(door.labels, unit.labels_version) != unit.labels_version) door.pass.take_labels(unit.labels());
  return door.pass;
}

}  // namespace streamhub::operators::units
