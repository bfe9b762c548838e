// The imports that read an event. Each goes by the labels that the unit has at that moment.

#include <algorithm>
#include <cstddef>

#include "libfilter/event/encoder.hpp"
#include "libfilter/event/json.hpp"
#include "operators/units/turn.hpp"
#include "security/privileges.hpp"

namespace streamhub::operators::units {
namespace {

constexpr std::uint64_t judging_fuel = 500;

Value at_path(Value object, std::string_view path) {
  for (;;) {
    const Value whole = object[path];
    const std::size_t dot = whole.is_null() ? path.find('.') : std::string_view::npos;
    if (dot == std::string_view::npos) return whole;
    object = object[path.substr(0, dot)];
    path.remove_prefix(dot + 1);
  }
}

const Part* addition_named(const Message& message, std::string_view name) {
  for (const security::Amendment& amendment : message.provenance().amendments) {
    if (amendment.part.name == name) return &amendment.part;
  }
  return nullptr;
}

std::int64_t nearest_integer(double real) {
  constexpr double limit = 9e18;
  return std::llround(std::clamp(real, -limit, limit));
}

}  // namespace

Received& Turn::received_at(Word event) {
  if (number(event) != unit::abi::present_event) return handles().at<Received>(number(event));
  if (!present_.message) throw security::Fault{"there is no present event in this turn"};
  return present_;
}

/// The arguments are on no channel, and are the unit's own.
View Turn::view_of(const Received& event) {
  const Message& message = *event.message;
  if (message.channel().empty()) return {{kernel_.now()}, message.contents().bytes};
  if (viewed_ == &message && viewed_under_ == unit_.labels_version) return view_;
  spend(judging_fuel);
  viewed_ = &message;
  viewed_under_ = unit_.labels_version;
  view_ = message.view(pass(message.channel()));
  if (view_.sight.due > kernel_.now()) view_ = {};
  return view_;
}

Value Turn::part_of(Word event, std::string_view name, Word version) {
  if (auto* const making = std::get_if<Making>(handles().find(number(event)))) {
    const Draft::Attribute* const attribute = version == 0 ? making->draft.find(name) : nullptr;
    return attribute != nullptr ? value_of(*attribute) : Value();
  }
  const Received& received = received_at(event);
  const View view = view_of(received);
  if (view.bytes.empty() || version > 1) return {};
  spend(view.bytes.size() / 4);
  if (version == 0 && name.find('.') == std::string_view::npos)
    return view.hides(name) ? Value() : received.message->events().find(0, name);
  const Value attributes = EventView(view.bytes).attributes();
  return at_path(version == 0 ? attributes : attributes[security::added_attribute], name);
}

Turn::Answer Turn::read_part(Word event, Word name, Word size, Word version, Word value) {
  using unit::Kind;
  using unit::abi::Span;
  const Value found = part_of(event, text_at(name, size), version);
  if (found.is_null()) return Status::absent;

  Kind kind = found.is_integer() ? Kind::integer : Kind::real;
  std::int64_t integer = found.is_integer() ? found.integer() : nearest_integer(found.number());
  Span room = read<Span>(value + offsetof(unit::abi::Value, text));
  if (found.is_boolean()) {
    kind = Kind::boolean;
    integer = found.boolean() ? 1 : 0;
  }
  if (found.is_text()) {
    kind = Kind::text;
    write_text(found.text(), room);
  } else if (found.is_array() || found.is_object()) {
    kind = Kind::json;
    spend(10 * encoding::body_of(found).size());
    std::string json;
    append_json(json, found);
    write_text(json, room);
  } else {
    room.size = 0;
  }
  write(value + offsetof(unit::abi::Value, kind), kind);
  write(value + offsetof(unit::abi::Value, integer), integer);
  write(value + offsetof(unit::abi::Value, real), found.number());
  write(value + offsetof(unit::abi::Value, text), room);
  return Status::ok;
}

Turn::Answer Turn::read_label(Word event, Word name, Word size, Word version, Word component, Word index) {
  const std::string_view path = text_at(name, size);
  const Message& message = *received_at(event).message;
  if (part_of(event, path, version).is_null()) return Status::absent;
  spend(judging_fuel);
  const std::string_view attribute = path.substr(0, path.find('.'));
  const Part* const added = version == 1 ? addition_named(message, attribute) : nullptr;
  Label label = added != nullptr ? added->label : message.label_of(message.parts_with(attribute));
  for (const security::PartRules& part : kernel_.gate_.rules().channel(message.channel()).parts) {
    if (added == nullptr && part.attributes.contains(attribute)) unite(label.secrecy, part.label.secrecy);
  }
  const NameSet& tags = component == 0 ? label.secrecy : label.integrity;
  if (index >= tags.size()) return Status::absent;
  return add_tag(*std::next(tags.begin(), static_cast<std::ptrdiff_t>(index)));
}

/// If the unit can read an attribute, it can read every part that has it.
Turn::Answer Turn::read_tag(Word event, Word name, Word size, Word version) {
  const std::string_view attribute = text_at(name, size);
  const Message& message = *received_at(event).message;
  const Value tag = part_of(event, attribute, version);
  if (!tag.is_text()) return Status::absent;
  std::vector<Privilege> privileges;
  const auto gather = [&](const Part& part) {
    std::ranges::copy_if(part.privileges, std::back_inserter(privileges), [&](const Privilege& privilege) {
      return privilege.tag == tag.text() &&
             (security::Notary::has_made(privilege.tag) ||
              kernel_.gate_.rules().service(privilege.proof).delegate.contains(privilege.tag));
    });
  };
  if (const Part* const added = version == 1 ? addition_named(message, attribute) : nullptr) gather(*added);
  for (const Part& part : message.provenance().parts) {
    if (version == 0 && part.attributes.contains(attribute)) gather(part);
  }
  return add_tag(tag.text(), privileges);
}

Turn::Answer Turn::read_sender(Word event, Word service, Word process) {
  const Received& received = received_at(event);
  const Message& message = *received.message;
  const bool may_know = !message.channel().empty() && !view_of(received).bytes.empty() &&
                        pass(message.channel()).may_know_sender(message.provenance());
  const security::Author& author = message.provenance().author;
  write_text(may_know ? author.principal.service : std::string_view(), service);
  write_text(may_know ? author.process : std::string_view(), process);
  return may_know ? Status::ok : Status::absent;
}

Turn::Answer Turn::read_payload(Word event, Word room) {
  const View view = view_of(received_at(event));
  write_text(view.bytes.empty() ? std::string_view() : EventView(view.bytes).payload(), room);
  return Status::ok;
}

}  // namespace streamhub::operators::units
