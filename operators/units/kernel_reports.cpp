// What owners and operators are told of units.

#include <algorithm>

#include "operators/units/kernel.hpp"

namespace streamhub::operators::units {
namespace {

Event entry_for(const Tenancy& tenancy, std::string_view name, std::string_view state) {
  const Deployment& record = *tenancy.deployed.record;
  return {{"name", name},
          {"service", record.service},
          {"deployment", record.name},
          {"serial", record.serial},
          {"slice", record.slice},
          {"state", state}};
}

Event entry_for(const Tenancy& tenancy, const Tenancy::End& end, bool has_reason) {
  Event entry = entry_for(tenancy, tenancy.deployed.record->name, end.is_failure ? "failed" : "ended");
  return has_reason ? entry.add("reason", end.reason) : entry;
}

Event entry_for(const Unit& unit) {
  const Unit::State& state = unit.state;
  Event entry = entry_for(*unit.tenancy, state.name, state.arguments ? "starting" : "running");
  entry.add("events", state.events).add("fuel", state.fuel_used).add("handles", state.handles.size());
  return entry.add("memory", unit.instance->memory_size());
}

}  // namespace

/// A line carries no policy, so it is for a reader in a region that may have all that the unit's may.
bool Kernel::may_read_logs(const security::Pass& pass, const Deployment& record) const {
  return share_policies(gate_.rules(), pass.who(), {record.service, gate_.rules().regions.of(record.address)});
}

/// Of a unit that is too secret for the reader, not even its end is told. An admin sees those of every service.
std::vector<std::string> Kernel::list(const security::Standing& reader) {
  const security::Pass pass = gate_.issue(reader);
  const auto is_open_to_reader = [&](const NameSet& secrecy) { return includes(pass.labels().input.secrecy, secrecy); };
  std::vector<std::string> entries;
  const auto add = [&](const Event& entry) { entries.emplace_back(entry.view().bytes()); };
  const std::function<void(const Unit&)> add_with_children = [&](const Unit& unit) {
    add(entry_for(unit));
    for (const UnitId id : unit.state.children) {
      const Unit* const child = find(id);
      if (child != nullptr && is_open_to_reader(child->labels().output.secrecy)) add_with_children(*child);
    }
  };
  for (const auto& [serial, tenancy] : tenancies_) {
    const Deployment& record = *tenancy.deployed.record;
    const bool is_own = record.service == reader.service;
    if (!is_own && !pass.allow_administering()) continue;
    const Unit* const first = find(tenancy.state.first);
    const std::optional<Tenancy::End>& end = tenancy.state.end;
    if (first != nullptr && is_open_to_reader(first->labels().output.secrecy)) {
      add_with_children(*first);
    } else if (end && is_open_to_reader(end->secrecy)) {
      add(entry_for(tenancy, *end, is_own && may_read_logs(pass, record)));
    } else {
      add(entry_for(tenancy, record.name, record.is_template ? "template" : "secret"));
    }
  }
  return entries;
}

std::vector<std::string> Kernel::logs(const security::Standing& reader, std::string_view name) {
  const security::Pass pass = gate_.issue(reader);
  std::vector<std::string> entries;
  for (const auto& [serial, tenancy] : tenancies_) {
    const Deployment& record = *tenancy.deployed.record;
    if (record.service != reader.service || record.name != name) continue;
    const bool may_read = may_read_logs(pass, record);
    entries.emplace_back(Event{{"is_readable", may_read}}.view().bytes());
    if (!may_read) continue;
    for (const Logbook::Line* const line : tenancy.state.log.read(pass.labels().input.secrecy)) {
      Event entry{{"time", security::format_date(line->date)},
                  {"unit", line->unit},
                  {"level", line->is_error ? "error" : "info"},
                  {"text", line->text}};
      entry.begin_array("secrecy");
      for (const std::string& tag : line->secrecy) entry.add(tag);
      entries.emplace_back(entry.end().view().bytes());
    }
  }
  return entries;
}

std::vector<Consumption> Kernel::consumption() const {
  std::map<const Tenancy*, Consumption> sums;
  for (const auto& [serial, tenancy] : tenancies_) sums[&tenancy] = tenancy.state.consumed;
  for (const auto& [id, unit] : units_) {
    Consumption& sum = sums[unit->tenancy];
    ++sum.units;
    sum.memory += unit->instance->memory_size() + unit->state.handles.bytes;
    sum.handles += unit->state.handles.size();
    sum.waiting += unit->state.inbox.due.size() + unit->state.managed.due.size();
  }
  std::vector<Consumption> all;
  all.reserve(sums.size());
  for (auto& [tenancy, sum] : sums) all.push_back(std::move(sum));
  return all;
}

}  // namespace streamhub::operators::units
