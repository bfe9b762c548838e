// The instances of managed subscriptions.

#include <algorithm>

#include "operators/units/kernel.hpp"

namespace streamhub::operators::units {

/// It takes on each part that it can read whole, by the unit's privileges and by those that such parts carry.
/// `carried` begins with the tags that were within its reach when the event arrived.
Verdict Kernel::judge_for_instance(Unit& unit, Interest& interest, const Message& message, NameSet carried) {
  const security::Provenance& provenance = message.provenance();
  Labels labels = unit.labels();
  Verdict found{.labels = unit.labels_version};
  const auto take_on = [&](const NameSet& secrecy) {
    const auto is_within_reach = [&](const std::string& tag) {
      return labels.input.secrecy.contains(tag) || carried.contains(tag) || unit.state.authority.rights_over(tag).add;
    };
    if (!std::ranges::all_of(secrecy, is_within_reach)) return false;
    for (const std::string& tag : secrecy) {
      if (labels.input.secrecy.insert(tag).second) found.contamination.insert(tag);
    }
    return true;
  };
  const auto read = [&](const Part& part) {
    if (!includes(part.label.integrity, labels.input.integrity) || !take_on(part.label.secrecy)) return;
    for (const Privilege& privilege : part.privileges) {
      if (privilege.rights.add && privilege.proof.empty()) carried.insert(privilege.tag);
    }
  };
  if (!take_on(provenance.label.secrecy)) return {};
  for (const security::PartRules& part : gate_.rules().channel(message.channel()).parts) take_on(part.label.secrecy);
  for (std::size_t known = SIZE_MAX; std::exchange(known, carried.size()) != carried.size();) {
    std::ranges::for_each(provenance.parts, read);
    std::ranges::for_each(provenance.amendments, read, &security::Amendment::part);
  }

  Unit::Door& door = door_of(unit, message.channel());
  if (!door.of_instances) door.of_instances = std::make_unique<security::Pass>(door.pass);
  security::Pass& pass = *door.of_instances;
  pass.take_labels(labels);
  found.view = interest.view(message, pass);
  return found;
}

/// No instance makes room for another, and one with a run-time tag takes up none. Otherwise one that has read a secret
/// could spell it out to a public one, by publishing under new tags until that is reset.
Unit* Kernel::instance_for(Unit& unit, const Interest& interest, const NameSet& secrecy) {
  if (!interest.state.seed) return nullptr;
  Unit::Instances& instances = unit.state.instances;
  if (instances.labels != unit.labels()) {
    instances.labels = unit.labels();
    end_instances(unit, std::nullopt);
  }
  if (std::ranges::none_of(secrecy, security::Notary::has_made)) {
    const std::pair key{interest.state.id, secrecy};
    if (instances.lasting.size() < limits().instances || instances.lasting.contains(key)) {
      UnitId& id = instances.lasting[key];
      Unit* const living = find(id);
      return living != nullptr ? living : renew(id, unit, interest, secrecy);
    }
  }
  return renew(instances.passing, unit, interest, secrecy);
}

/// Resetting one costs far less than making one.
Unit* Kernel::renew(UnitId& id, Unit& unit, const Interest& interest, const NameSet& secrecy) {
  const Interest::Seed& seed = *interest.state.seed;
  Unit::State state{
      .name = unit.state.name, .is_instance = true, .authority = unit.state.authority, .handles = seed.handles};
  for (Label* const label : {&state.authority.labels.input, &state.authority.labels.output})
    unite(label->secrecy, secrecy);
  for (const Handles::Slot& slot : state.handles.slots) {
    if (const auto* const tag = std::get_if<TagHandle>(&slot.object)) state.authority.hold({tag->name});
  }

  Unit* instance = find(id);
  if (instance != nullptr && instance->instance->memory_size() > seed.image.memory_size)
    end(*std::exchange(instance, nullptr), {}, false);
  if (instance != nullptr) {
    for (const auto& [tag, holding] : instance->state.authority.holdings) let_go(*instance, tag);
    state.id = id;
    instance->state = std::move(state);
    relabelled(*instance);
  } else if (const auto added = add_unit(*unit.tenancy, unit.module, state)) {
    instance = *added;
    id = instance->state.id;
  } else {
    ++unit.tenancy->state.consumed.dropped;
    unit.tenancy->state.log.add({now_, next_number(), state.name, true, "an event is lost: " + added.error().message,
                                 state.authority.labels.output.secrecy});
    return nullptr;
  }
  unit.tenancy->spend(seed.fuel());
  const Result<> reset = instance->instance->restore(seed.image);
  if (!reset) end(*instance, reset.error().message, true);
  return reset ? instance : nullptr;
}

void Kernel::end_instances(Unit& unit, std::optional<filter::SubscriptionId> subscription) {
  const auto end_if_living = [&](UnitId id) {
    if (Unit* const living = find(id)) end(*living, {}, false);
    return true;
  };
  end_if_living(unit.state.instances.passing);
  std::erase_if(unit.state.instances.lasting, [&](const auto& entry) {
    return (!subscription || entry.first.first == subscription) && end_if_living(entry.second);
  });
}

}  // namespace streamhub::operators::units
