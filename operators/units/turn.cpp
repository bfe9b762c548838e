// A turn's fuel and memory, and the imports for subscriptions and children.

#include "operators/units/turn.hpp"

#include <algorithm>

#include "client/protocol/names.hpp"
#include "security/privileges.hpp"

namespace streamhub::operators::units {
namespace {

using security::Fault;

// The host's work, as the instructions that take about as long.
constexpr std::uint64_t import_fuel = 50;
constexpr std::uint64_t refusal_fuel = 2000;
constexpr std::uint64_t subscription_fuel = 20'000;
constexpr std::uint64_t filter_fuel_per_byte = 200;
constexpr std::uint64_t child_fuel = 100'000;

constexpr std::size_t longest_name = 128;

constexpr std::size_t subscription_bytes(std::size_t filter_size) { return kibibyte + (32 * filter_size); }

template <typename Class, typename Answer, typename... Words>
std::int32_t invoke(Class& turn, Answer (Class::*import)(Words...), const security::Arguments& arguments) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...> /*indices*/) {
    return (turn.*import)(arguments[Index]...).number;
  }(std::index_sequence_for<Words...>());
}

}  // namespace

std::int32_t Unit::serve(security::Import import, const security::Arguments& arguments) {
  return kernel->turn_->serve(import, arguments);
}

Turn::Turn(Unit& unit, MessagePtr present, std::optional<View> view)
    : unit_(unit),
      kernel_(*unit.kernel),
      caller_(std::exchange(kernel_.turn_, this)),
      payer_(caller_ != nullptr ? caller_->payer_ : *unit.tenancy),
      callees_fuel_(caller_ != nullptr ? caller_->callees_fuel_ : 0),
      depth_(caller_ != nullptr ? caller_->depth_ + 1 : 0),
      present_{std::move(present)} {
  if (!view) return;
  viewed_ = present_.message.get();
  viewed_under_ = unit.labels_version;
  view_ = std::move(*view);
}

bool Turn::run(unit::Entry entry, std::int32_t argument) {
  std::uint64_t left = kernel_.limits().fuel;
  unit_.is_running = true;
  const Result<> outcome = unit_.instance->enter(entry, argument, left);
  unit_.is_running = false;
  spent_ += import_fuel + kernel_.limits().fuel - left;
  if (entry == unit::Entry::event) {
    ++unit_.state.events;
    ++unit_.tenancy->state.consumed.events;
  }
  payer_.spend(spent_);
  // A callee's share would tell its owner of callers that it may not know of.
  if (caller_ == nullptr) unit_.state.fuel_used += spent_;
  if (!outcome) kernel_.end(unit_, outcome.error().message, true);
  if (!unit_.has_ended && !unseeded_.empty()) plant_seeds();
  return !unit_.has_ended;
}

std::int32_t Turn::serve(security::Import import, const security::Arguments& arguments) {
  if (unit_.has_ended) throw Fault{"it has been ended"};
  spend(import_fuel);
  switch (import) {
#define STREAMHUB_CASE(name, parameters) \
  case security::Import::name: return invoke(*this, &Turn::name, arguments);
    STREAMHUB_UNIT_IMPORTS(STREAMHUB_CASE)
#undef STREAMHUB_CASE
  }
  abort_with("every import has a case");
}

void Turn::spend(std::uint64_t fuel) {
  spent_ += fuel;
  if (spent_ > kernel_.limits().fuel) throw Fault{"it has used up the fuel of one turn (units.fuel)"};
}

std::int32_t Turn::add_handle(Object object, std::size_t bytes) {
  const std::int32_t handle = handles().add(std::move(object));
  charge(handle, bytes);
  check_handles();
  return handle;
}

void Turn::check_handles() {
  if (handles().size() + unit_.state.offers.size() + unit_.state.bindings.size() <= kernel_.limits().handles) return;
  throw Fault{fmt::format("it has more than {} handles open (units.handles)", format_count(kernel_.limits().handles))};
}

void Turn::charge(std::int32_t handle, std::size_t bytes) {
  handles().charge(handle, bytes);
  if (handles().bytes > kernel_.limits().memory)
    throw Fault{fmt::format("its handles hold more than {} (units.memory)", format_bytes(kernel_.limits().memory))};
}

unit::Status Turn::refuse(const Error& error) {
  spend(refusal_fuel);
  kernel_.log(unit_, error.message, true);
  return error.kind == Error::Kind::failure ? Status::refused : Status::invalid;
}

std::string_view Turn::text_at(Word address, Word size) {
  const std::span<char> bytes = unit_.instance->bytes_at(address, size);
  spend(size);
  return {bytes.data(), bytes.size()};
}

void Turn::write_text(std::string_view text, unit::abi::Span& room) {
  const std::size_t fitting = std::min<std::uint64_t>(text.size(), room.size);
  spend(fitting);
  std::copy_n(text.data(), fitting, unit_.instance->bytes_at(room.address, fitting).data());
  room.size = text.size();
}

void Turn::write_text(std::string_view text, Word room) {
  auto span = read<unit::abi::Span>(room);
  write_text(text, span);
  write(room, span);
}

Turn::Answer Turn::log(Word text, Word size) {
  spend(refusal_fuel);
  kernel_.log(unit_, std::string(text_at(text, size)), false);
  return Status::ok;
}

Turn::Answer Turn::close(Word handle) {
  if (number(handle) == unit::abi::present_event) return Status::ok;
  const Object* const object = handles().find(number(handle));
  if (object == nullptr) throw Fault{fmt::format("{} is not an open handle", number(handle))};
  if (const auto* const child = std::get_if<Child>(object)) {
    // The child's end is a message to all who know it, so it must be one that the parent could send the child.
    if (!includes(child->secrecy, unit_.labels().output.secrecy))
      return refuse(failure("the unit has become more secret than its child, so it may not end that"));
    unit_.state.descendants_left += child->descendants + 1;
  }
  viewed_ = nullptr;
  kernel_.close(unit_, number(handle));
  return Status::ok;
}

Turn::Answer Turn::stop() {
  kernel_.end(unit_, "it has stopped itself", false);
  throw Fault();
}

Result<> Turn::check_channel(std::string_view channel) const {
  STREAMHUB_TRY(protocol::check_channel_name(channel));
  if (!kernel_.ports_.is_opaque(channel)) return {};
  return bad_input("the channel {} is encrypted, or has a plug-in library, so units cannot use it", excerpt(channel));
}

Turn::Answer Turn::subscribe(Word channel, Word channel_size, Word filter, Word filter_size, Word is_managed) {
  Interest::State wanted{
      filter::SubscriptionId{kernel_.next_number()}, unit_.state.id, 0, std::string(text_at(channel, channel_size)),
      std::string(text_at(filter, filter_size)),     is_managed != 0};
  spend(subscription_fuel + (filter_fuel_per_byte * filter_size));
  security::Account& account = *unit_.tenancy->account;
  const filter::SubscriptionId id = wanted.id;
  const Result<> added = [&]() -> Result<> {
    if (unit_.state.is_instance) return failure("an instance of a managed subscription cannot subscribe");
    STREAMHUB_TRY(check_channel(wanted.channel));
    STREAMHUB_TRY(pass(wanted.channel).allow_subscribing());
    if (account.subscriptions >= account.quotas.subscriptions)
      return failure("its service has all the subscriptions that it may (services.{}.subscriptions)", unit_.service());
    return kernel_.interests_.add(std::move(wanted));
  }();
  if (!added) return refuse(added.error().at("subscribe"));
  ++account.subscriptions;
  if (is_managed != 0) unseeded_.push_back(id);
  const std::int32_t handle = add_handle(Subscribed{id}, subscription_bytes(filter_size));
  return kernel_.interests_.find(id)->state.handle = handle;
}

/// A copy has the unit's tags, events and capabilities, but not its subscriptions and children.
void Turn::plant_seeds() {
  for (const filter::SubscriptionId id : unseeded_) {
    Interest* const interest = kernel_.interests_.find(id);
    if (interest == nullptr) continue;
    Interest::Seed seed{unit_.instance->save(), handles()};
    for (Handles::Slot& slot : seed.handles.slots) {
      if (std::holds_alternative<Subscribed>(slot.object) || std::holds_alternative<Child>(slot.object))
        seed.handles.take(Handles::first + static_cast<std::int32_t>(&slot - seed.handles.slots.data()));
    }
    payer_.spend(seed.fuel());
    const std::size_t bytes =
        seed.image.memory_size + seed.handles.bytes + (sizeof(Handles::Slot) * seed.handles.slots.size());
    handles().charge(interest->state.handle, bytes + subscription_bytes(interest->state.filter.size()));
    if (handles().bytes > kernel_.limits().memory) {
      kernel_.end(unit_, "the copies of it for its managed subscriptions take too much memory (units.memory)", true);
      return;
    }
    interest->state.seed = std::move(seed);
  }
}

Turn::Answer Turn::get_event() {
  for (Inbox& inbox = unit_.state.inbox; caller_ == nullptr && !inbox.due.empty() && inbox.due.front().message;) {
    // So that what it then does with the event is unlikely to end it.
    if (spent_ > kernel_.limits().fuel / 2 || pulled_ == most_pulled) break;
    Arrival arrival = inbox.pop();
    const Interest* const interest = kernel_.review(unit_, arrival);
    if (interest == nullptr) continue;
    ++pulled_;
    ++unit_.state.events;
    ++unit_.tenancy->state.consumed.events;
    present_ = {std::move(arrival.message)};
    viewed_ = nullptr;
    return interest->state.handle;
  }
  return Status::absent;
}

Result<> Turn::allow_addressing(std::string_view service, std::string_view name) const {
  if (security::Monitor(kernel_.gate_.rules(), {unit_.service()}).may_address(service, name)) return {};
  return failure("the service {} may not address {} of {} (services.{}.send)", excerpt(unit_.service()), excerpt(name),
                 excerpt(service), unit_.service());
}

Result<Deployed> Turn::module_named(std::string_view name) {
  if (name.empty()) return unit_.module;
  const std::size_t at = name.find('@');
  const std::string_view owner = at == std::string_view::npos ? unit_.service() : name.substr(at + 1);
  name = name.substr(0, at);
  STREAMHUB_TRY(allow_addressing(owner, name));
  if (const std::shared_ptr<const Catalogue>& catalogue = kernel_.news_.catalogue) {
    const auto found = catalogue->deployments.find(full_name(name, owner));
    if (found != catalogue->deployments.end() && (found->second.record->is_template || owner == unit_.service()))
      return found->second;
  }
  return bad_input("no template {} is deployed", excerpt(full_name(name, owner)));
}

Turn::Answer Turn::instantiate_unit(Word module, Word size, Word birth) {
  spend(child_fuel);
  const auto wanted = read<unit::abi::Birth>(birth);
  const Label label = label_of(wanted.label);
  const auto descendants = static_cast<std::uint32_t>(wanted.descendants);
  Draft arguments;
  if (wanted.arguments != 0) {
    arguments = std::move(handles().at<Making>(wanted.arguments).draft);
    handles().take(wanted.arguments);
  }
  Unit::State& parent = unit_.state;
  const auto started = [&]() -> Result<Unit*> {
    Unit::State child{.name = fmt::format("{}.{}", parent.name, parent.children_started + 1),
                      .descendants_left = descendants,
                      .arguments = arguments.encode()};
    if (descendants >= parent.descendants_left || child.name.size() > longest_name)
      return failure("it may start no more units (units.descendants)");
    if (arguments.mistake) return *arguments.mistake;
    STREAMHUB_TRY(EventView::parse(*child.arguments, kernel_.bulletin_.options().events));
    const auto deployed = module_named(text_at(module, size));
    if (!deployed) return deployed.error();
    auto authority = parent.authority.for_child(label);
    if (!authority) return authority.error();
    for (const auto& grant : items_at<unit::abi::Grant>(wanted.grants)) {
      const auto privilege = parent.authority.delegate(tag_at(grant.tag), rights_of(grant.rights));
      if (!privilege) return privilege.error();
      authority->hold(*privilege);
    }
    child.authority = std::move(*authority);
    return kernel_.add_unit(*unit_.tenancy, *deployed, std::move(child));
  }();
  if (!started) return refuse(started.error().at("instantiate_unit"));
  Unit& child = **started;
  ++parent.children_started;
  parent.descendants_left -= descendants + 1;
  parent.children.insert(child.state.id);
  kernel_.list_to_run(child);
  return add_handle(Child{child.state.id, descendants, child.labels().output.secrecy});
}

}  // namespace streamhub::operators::units
