// A kernel's state, for a move of its slice. It has the modules too, since the new host may not know of them yet, or
// any more.

#include <map>

#include "common/packing.hpp"
#include "operators/units/kernel.hpp"

namespace streamhub::operators::units {
namespace {

using SharedProvenance = std::shared_ptr<const security::Provenance>;
using SharedDeployment = std::shared_ptr<const Deployment>;
using Globals = std::array<std::uint64_t, 2>;

template <typename Type>
concept Shared = std::same_as<Type, MessagePtr> || std::same_as<Type, SharedProvenance> ||
                 std::same_as<Type, SharedDeployment> || std::same_as<Type, SharedLabel>;

/// What is shared is saved once, and named by its number from then on. All holds become one.
struct Saving {
  template <Shared Pointer>
  void operator()(OutputArchive& archive, const Pointer& shared) const {
    const auto [entry, is_new] = numbers.try_emplace(shared.get(), numbers.size());
    pack(archive, entry->second);
    if (!is_new) return;
    if constexpr (std::same_as<Pointer, MessagePtr>) {
      pack(archive, shared->contents(), *this);
    } else {
      pack(archive, *shared);
    }
  }

  void operator()(OutputArchive& archive, const std::same_as<Hold> auto& hold) const { pack(archive, hold != nullptr); }
  void operator()(OutputArchive& archive, const Verdict& verdict) const { pack(archive, verdict.contamination); }
  void operator()(OutputArchive& /*archive*/, const std::monostate& /*nothing*/) const {}
  void operator()(OutputArchive& archive, const Globals& bits) const { pack(archive, std::pair(bits[0], bits[1])); }

  mutable std::map<const void*, std::uint64_t> numbers{{nullptr, 0}};
};

struct Loading {
  template <Shared Pointer>
  void operator()(InputArchive& archive, Pointer& shared) const {
    const auto number = load<std::uint64_t>(archive);
    if (number < known.size()) {
      shared = std::static_pointer_cast<typename Pointer::element_type>(known[number]);
      return;
    }
    known.emplace_back();
    if constexpr (std::same_as<Pointer, MessagePtr>) {
      Message::Contents contents;
      unpack(archive, contents, *this);
      shared = Message::make(std::move(contents)).value();
    } else {
      auto fresh = std::make_shared<std::remove_const_t<typename Pointer::element_type>>();
      unpack(archive, *fresh);
      shared = std::move(fresh);
    }
    known.at(number) = shared;
  }

  void operator()(InputArchive& archive, Hold& hold) const {
    hold = load<std::uint8_t>(archive) != 0 ? inherited : nullptr;
  }
  void operator()(InputArchive& archive, Verdict& verdict) const { unpack(archive, verdict.contamination); }
  void operator()(InputArchive& /*archive*/, std::monostate& /*nothing*/) const {}
  void operator()(InputArchive& archive, Globals& bits) const {
    bits = {load<std::uint64_t>(archive), load<std::uint64_t>(archive)};
  }

  Hold inherited;
  mutable std::vector<std::shared_ptr<const void>> known{nullptr};
};

}  // namespace

void Kernel::save(OutputArchive& archive) const {
  const Saving saving;
  const auto put = [&](const auto&... values) { (pack(archive, values, saving), ...); };
  put(state_, std::uint64_t{tenancies_.size()});
  for (const auto& [serial, tenancy] : tenancies_) put(tenancy.deployed.record, tenancy.state);
  put(std::uint64_t{units_.size()});
  for (const auto& [id, unit] : units_)
    put(unit->tenancy->deployed.record->serial, unit->module.record, unit->state, unit->instance->save());
  put(std::uint64_t{interests_.all().size()});
  for (const auto& [id, interest] : interests_.all()) put(interest->state);
}

Result<> Kernel::load(InputArchive& archive, const Hold& hold) {
  const Loading loading{hold};
  const auto get = [&]<typename Type>(Type value) {
    unpack(archive, value, loading);
    return value;
  };
  const auto count = [&] { return streamhub::load<std::uint64_t>(archive); };
  std::map<SharedDeployment, Deployed> compiled;
  const auto get_module = [&] {
    const SharedDeployment record = get(SharedDeployment());
    if (!compiled.contains(record)) compiled[record] = {record, bulletin_.compile(record->module)};
    return compiled[record];
  };

  first_reading_ = bulletin_.ask_for_reading();
  state_ = get(State());
  for (std::uint64_t left = count(); left > 0; --left) {
    Tenancy& tenancy = add_tenancy(get_module());
    tenancy.state = get(Tenancy::State());
  }
  for (std::uint64_t left = count(); left > 0; --left) {
    Tenancy& tenancy = tenancies_.at(count());
    const Deployed module = get_module();
    const auto unit = add_unit(tenancy, module, get(Unit::State()));
    if (!unit) return unit.error().at("the unit " + tenancy.deployed.record->full_name());
    STREAMHUB_TRY((*unit)->instance->restore(get(security::Image())));
    embargoed_.insert((*unit)->state.id);
    list_to_run(**unit);
  }
  for (std::uint64_t left = count(); left > 0; --left) {
    Interest::State interest = get(Interest::State());
    ++units_.at(interest.unit)->tenancy->account->subscriptions;
    STREAMHUB_TRY(interests_.add(std::move(interest)));
  }
  return {};
}

}  // namespace streamhub::operators::units
