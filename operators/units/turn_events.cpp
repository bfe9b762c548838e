// The imports that make, change and send events.

#include <cmath>

#include "libfilter/event/encoding.hpp"
#include "operators/units/turn.hpp"

namespace streamhub::operators::units {
namespace {

constexpr std::uint64_t part_fuel = 300;
constexpr std::uint64_t publication_fuel = 5000;
constexpr std::uint64_t json_fuel_per_byte = 10;

constexpr std::size_t most_attributes = 256;
constexpr std::size_t most_privileges = 8;

constexpr std::size_t kept_overhead = kibibyte;

}  // namespace

Turn::Answer Turn::keep_event(Word event) {
  const Received& original = received_at(event);
  const View view = view_of(original);
  const Message& whole = *original.message;
  MessagePtr message = view.exists() && whole.hides_much(view) ? whole.stripped_to(view) : original.message;
  const std::size_t bytes = view.bytes.size() + kept_overhead;
  return add_handle(Received{std::move(message), {}, bytes}, bytes);
}

Turn::Answer Turn::create_event(Word channel, Word size) {
  Draft draft{std::string(text_at(channel, size))};
  if (const Result<> usable = check_channel(draft.channel); !usable) draft.mistake = usable.error();
  const std::size_t bytes = draft.size_bytes() + size;
  return add_handle(Making{std::move(draft)}, bytes);
}

Turn::Answer Turn::clone_event(Word event, Word label) {
  const Received& original = received_at(event);
  const View view = view_of(original);
  const Message& message = *original.message;
  Draft clone{.mistake = bad_input("there is nothing to clone in the arguments, or in an event that it may not read")};
  if (view.exists() && !message.channel().empty())
    clone = Draft::clone_of(message, view, pass(message.channel()), label_at(label).get());
  const std::size_t bytes = clone.size_bytes();
  spend(publication_fuel + (bytes * 4));
  return add_handle(Making{std::move(clone)}, bytes);
}

Draft& Turn::draft_at(Word event) {
  auto* const making = std::get_if<Making>(handles().find(number(event)));
  return making != nullptr ? making->draft : received_at(event).additions;
}

Turn::Answer Turn::changed(Word event, Draft& draft, const Result<>& outcome) {
  spend(part_fuel + (draft.attributes.size() * 10));
  if (number(event) != unit::abi::present_event) {
    const auto* const kept = std::get_if<Received>(handles().find(number(event)));
    charge(number(event), draft.size_bytes() + (kept != nullptr ? kept->bytes : 0));
  }
  if (outcome) return Status::ok;
  if (!draft.mistake) draft.mistake = outcome.error();
  return outcome.error().kind == Error::Kind::failure ? Status::refused : Status::invalid;
}

Result<std::string> Turn::encode(const unit::abi::Value& value) {
  using unit::Kind;
  std::string bytes;
  switch (value.kind) {
    case Kind::null: encoding::write(bytes, {}); break;
    case Kind::boolean: encoding::write(bytes, value.integer != 0); break;
    case Kind::integer: encoding::write(bytes, value.integer); break;
    case Kind::real:
      if (!std::isfinite(value.real)) return bad_input("a number must be finite");
      encoding::write(bytes, value.real);
      break;
    case Kind::text: encoding::write(bytes, text_at(value.text.address, value.text.size)); break;
    case Kind::json: {
      const std::string_view json = text_at(value.text.address, value.text.size);
      spend(publication_fuel + (json_fuel_per_byte * json.size()));
      const auto parsed = Event::from_json(fmt::format(R"({{"":{}}})", json), kernel_.bulletin_.options().events);
      if (!parsed) return parsed.error();
      encoding::write(bytes, parsed->view()[""]);
      break;
    }
    default: throw security::Fault{"it has passed a value of no kind"};
  }
  return bytes;
}

Turn::Answer Turn::add_part(Word event, Word name, Word size, Word value, Word label) {
  Draft& draft = draft_at(event);
  Draft::Attribute attribute{std::string(text_at(name, size)), {}, label_at(label)};
  const Result<> added = [&]() -> Result<> {
    if (attribute.name == security::added_attribute) return bad_input("only the cluster sets it");
    if (draft.attributes.size() >= most_attributes)
      return bad_input("a unit's event may have at most {} attributes", most_attributes);
    auto encoded = encode(read<unit::abi::Value>(value));
    if (!encoded) return encoded.error();
    attribute.value = std::move(*encoded);
    draft.add(std::move(attribute));
    return {};
  }();
  return changed(event, draft, added ? added : added.error().at("the part " + excerpt(text_at(name, size))));
}

Turn::Answer Turn::del_part(Word event, Word name, Word size) {
  Draft& draft = draft_at(event);
  const bool was_there = draft.remove(text_at(name, size));
  changed(event, draft, {});
  return was_there ? Status::ok : Status::absent;
}

Turn::Answer Turn::set_payload(Word event, Word bytes, Word size) {
  Draft& draft = handles().at<Making>(number(event)).draft;
  draft.payload = text_at(bytes, size);
  return changed(event, draft, {});
}

Turn::Answer Turn::attach_privilege(Word event, Word name, Word size, Word tag, Word rights) {
  Draft& draft = draft_at(event);
  const Result<> attached = [&]() -> Result<> {
    auto privilege = unit_.state.authority.delegate(tag_at(tag), rights_of(rights));
    if (!privilege) return privilege.error();
    Draft::Attribute* const part = draft.find(text_at(name, size));
    if (part == nullptr)
      return bad_input("it has added no part {} to attach a privilege to", excerpt(text_at(name, size)));
    if (part->privileges.size() == most_privileges)
      return bad_input("a part may carry at most {} privileges", most_privileges);
    // A client needs `remove` to read under a unit's tag.
    if (kernel_.ports_.has_other_slices || privilege->rights.remove || privilege->rights.delegate_remove)
      kernel_.state_.local_tags.erase(privilege->tag);
    part->privileges.push_back(std::move(*privilege));
    return {};
  }();
  return changed(event, draft, attached);
}

Turn::Answer Turn::hide_sender(Word event, Word tag) {
  Draft& draft = handles().at<Making>(number(event)).draft;
  if (draft.sender_secrecy.size() == most_privileges)
    return changed(event, draft, bad_input("a sender may be hidden under at most {} tags", most_privileges));
  draft.sender_secrecy.insert(tag_at(tag));
  return changed(event, draft, {});
}

Turn::Answer Turn::publish(Word event) {
  const Draft draft = std::move(handles().at<Making>(number(event)).draft);
  handles().take(number(event));
  if (draft.mistake) return refuse(draft.mistake->at("publish"));
  spend(publication_fuel + draft.size_bytes());
  const auto message = draft.seal(pass(draft.channel), kernel_.bulletin_.options().events, kernel_.now());
  if (!message) return refuse(message.error().at("publish"));
  if (!draft.is_empty()) kernel_.publish(*message, *unit_.tenancy, payer_);
  return Status::ok;
}

Turn::Answer Turn::release(Word event) {
  Received& received = received_at(event);
  const Draft additions = std::exchange(received.additions, {});
  changed(event, received.additions, {});
  if (additions.attributes.empty() && !additions.mistake) return Status::ok;
  if (std::exchange(received.is_released, true))
    return refuse(bad_input("release: the event has been released already"));
  const View view = view_of(received);
  const Message& original = *received.message;
  spend((publication_fuel + view.bytes.size()) * (1 + additions.attributes.size()));
  if (!view.exists() || original.channel().empty())
    return refuse(bad_input("release: nothing can be added to the arguments, or to an event that it may not read"));
  const auto message =
      additions.amend(original, pass(original.channel()), kernel_.bulletin_.options().events, kernel_.now());
  if (!message) return refuse(message.error().at("release"));
  kernel_.publish(*message, *unit_.tenancy, payer_);
  return Status::ok;
}

}  // namespace streamhub::operators::units
