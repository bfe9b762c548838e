#include "operators/units/draft.hpp"

#include <algorithm>

#include "libfilter/event/encoding.hpp"
#include "security/addition.hpp"

namespace streamhub::operators::units {
namespace {

using Attribute = Draft::Attribute;

/// What an attribute or a tag counts for, beside its text.
constexpr std::size_t overhead = 128;

/// Room for so many is made at once.
constexpr std::size_t usual_attributes = 8;
constexpr std::size_t usual_attribute_bytes = 24;
constexpr std::size_t usual_parts = 4;

void append(std::string& event, const std::vector<Attribute>& attributes) {
  for (const Attribute& attribute : attributes) {
    encoding::write_sized(event, attribute.name);
    event += attribute.value;
  }
}

/// Attributes with one label and no privileges share a part.
void add_parts(std::vector<Part>& parts, const std::vector<Attribute>& attributes, const Label& output) {
  const std::size_t first = parts.size();
  for (const Attribute& attribute : attributes) {
    if (!attribute.label && attribute.privileges.empty()) continue;
    const Label& label = attribute.label ? *attribute.label : output;
    const auto alike =
        std::find_if(parts.begin() + static_cast<std::ptrdiff_t>(first), parts.end(), [&](const Part& part) {
          return part.privileges.empty() && attribute.privileges.empty() && part.label == label;
        });
    if (alike != parts.end()) {
      alike->attributes.reserve(usual_attributes);
      alike->attributes.insert(attribute.name);
    } else {
      parts.reserve(usual_parts);
      parts.push_back({attribute.name, {}, label, attribute.privileges});
      parts.back().attributes.insert(attribute.name);
    }
  }
}

Result<MessagePtr> seal_as(const Draft& draft, bool has_unread, const security::Pass& pass, const Limits& limits,
                           security::Date now) {
  Marking marking{draft.secrecy, draft.sender_secrecy};
  add_parts(marking.parts, draft.attributes, pass.labels().output);
  std::string bytes = draft.encode();
  if (has_unread) {
    add_parts(marking.parts, draft.unread, {});
    append(bytes, draft.unread);
  }
  auto provenance = pass.mark_of_unit(std::move(marking));
  if (!provenance) return provenance.error();
  return Message::make({draft.channel, std::move(bytes), std::move(*provenance), now}, limits);
}

}  // namespace

Value value_of(const Attribute& attribute) {
  std::string_view bytes = attribute.value;
  Value value;
  encoding::read(bytes, value);
  return value;
}

Draft Draft::clone_of(const Message& message, const View& view, const security::Pass& pass, const Label* label) {
  Draft clone{message.channel()};
  clone.payload = EventView(view.bytes).payload();
  clone.secrecy = message.provenance().label.secrecy;
  if (label != nullptr) unite(clone.secrecy, label->secrecy);

  const NameSet ruled = pass.attributes_in((std::uint64_t{1} << security::most_parts) - 1, message.provenance());
  std::vector<std::pair<std::uint32_t, SharedLabel>> labels;
  const auto label_of = [&](std::uint32_t parts) {
    const auto known = std::ranges::find(labels, parts, &decltype(labels)::value_type::first);
    if (known != labels.end()) return known->second;
    Label its = message.label_of(parts);
    if (label != nullptr) intersect(its.integrity, label->integrity);
    return labels.emplace_back(parts, std::make_shared<Label>(std::move(its))).second;
  };
  std::size_t unread_bytes = 0;
  const EventView source = message.hides_much(view) ? EventView(view.bytes) : message.events().event(0);
  clone.attributes.reserve(2 * usual_attributes);
  for (const Member& member : source.attributes().members()) {
    const bool is_hidden = view.hides(member.name);
    if (member.name == security::added_attribute ||
        (is_hidden && (unread_bytes > most_hidden_bytes || ruled.contains(member.name))))
      continue;
    Attribute attribute{std::string(member.name), {}, label_of(message.parts_with(member.name))};
    encoding::write(attribute.value, member.value);
    if (attribute.label->secrecy == message.provenance().label.secrecy &&
        includes(attribute.label->integrity, pass.labels().output.integrity) && !is_hidden)
      attribute.label.reset();
    if (is_hidden) unread_bytes += overhead + attribute.name.size() + attribute.value.size();
    (is_hidden ? clone.unread : clone.attributes).push_back(std::move(attribute));
  }
  if (unread_bytes > most_hidden_bytes) clone.unread = std::vector<Attribute>();
  return clone;
}

void Draft::add(Attribute attribute) {
  remove(attribute.name);
  attributes.reserve(usual_attributes);
  attributes.push_back(std::move(attribute));
}

Attribute* Draft::find(std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

bool Draft::remove(std::string_view name) {
  const auto has_it = [&](const Attribute& attribute) { return attribute.name == name; };
  std::erase_if(unread, has_it);
  return std::erase_if(attributes, has_it) > 0;
}

std::size_t Draft::size_bytes() const {
  std::size_t bytes = payload.size() + (overhead * (1 + secrecy.size() + sender_secrecy.size()));
  for (const Attribute& attribute : attributes) {
    const std::size_t tags = attribute.label ? attribute.label->secrecy.size() + attribute.label->integrity.size() : 0;
    bytes += attribute.name.size() + attribute.value.size() + (overhead * (1 + tags + attribute.privileges.size()));
  }
  return bytes;
}

std::string Draft::encode() const {
  std::string event;
  event.reserve(payload.size() + (usual_attribute_bytes * (attributes.size() + unread.size())));
  event += encoding::version;
  encoding::write_sized(event, payload);
  append(event, attributes);
  return event;
}

Result<MessagePtr> Draft::seal(const security::Pass& pass, const Limits& limits, security::Date now) const {
  if (mistake) return *mistake;
  STREAMHUB_TRY(pass.allow_publishing());
  // Unread attributes that do not fit are left out.
  Result<MessagePtr> whole = seal_as(*this, true, pass, limits, now);
  if (whole && !pass.inspects_events()) return whole;
  Result<MessagePtr> read = unread.empty() ? whole : seal_as(*this, false, pass, limits, now);
  if (!read) return read;
  STREAMHUB_TRY(pass.admit((*read)->events(), now));
  return whole ? whole : read;
}

Result<MessagePtr> Draft::amend(const Message& message, const security::Pass& pass, const Limits& limits,
                                security::Date now) const {
  if (mistake) return *mistake;
  security::Provenance provenance = message.provenance();
  Event event(message.events().event(0));
  for (const Attribute& attribute : attributes) {
    const Event alone{{attribute.name, value_of(attribute)}};
    EventBatch added;
    STREAMHUB_TRY(added.add(alone.view().bytes(), limits));
    const Part part{attribute.name, {}, attribute.label ? *attribute.label : pass.labels().output};
    auto amended = pass.mark_amended(std::move(provenance), message.contents().arrived, part, {}, added, now);
    if (!amended) return amended.error();
    provenance = std::move(*amended);
    provenance.amendments.back().part.privileges = attribute.privileges;
    auto longer = security::with_addition(event, attribute.name, value_of(attribute));
    if (!longer) return longer.error();
    event = std::move(*longer);
  }
  return Message::make({message.channel(), std::string(event.view().bytes()),
                        std::make_shared<security::Provenance>(std::move(provenance)), now});
}

}  // namespace streamhub::operators::units
