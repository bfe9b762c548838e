// What a pass shows of an event.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "security/pass.hpp"
#include "security/privileges.hpp"

namespace streamhub::security {
namespace {

constexpr std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << index; }

bool is_for(const Party& to, const Standing& reader) {
  return (to.service.empty() || to.service == reader.service) && (to.process.empty() || to.process == reader.process);
}

}  // namespace

Sight Pass::look(const Provenance& provenance, Occasion& occasion) const {
  Sight sight = look_at_original(provenance, occasion);
  if (provenance.amendments.empty() || sight.due == never) return sight;

  // An event with an addition is a further notification, whose mere arrival would give a hidden addition away.
  for (const Amendment& amendment : provenance.amendments) {
    const Author& by = amendment.author;
    if (!flows(amendment.part.label, labels_.input)) return {};
    if (by.principal.service == service() && by.process == standing_.process) return {};
    sight.due = std::max(sight.due, due_for_sources(by, occasion));
  }
  // Holding it back until a better hour must gain nothing.
  const Date now = std::exchange(occasion.arrived, provenance.amendments.front().arrived);
  const Sight first = look_at_original(provenance, occasion);
  occasion.arrived = now;
  return sight.due == never || first.due == never ? Sight() : Sight{sight.due, sight.hidden | first.hidden};
}

Sight Pass::look_at_original(const Provenance& provenance, Occasion& occasion) const {
  if (!subscribes() || !is_for(provenance.to, standing_) || !flows(provenance.label, labels_.input)) return {};
  Date due = occasion.arrived;
  if (!standing_.takes_replies)
    due = is_bound() ? can_->read.due(occasion) : monitor_.due(channel_->policy.read, occasion);
  due = std::max(due, due_for_sources(provenance.author, occasion));
  if (due == never) return {};
  const std::uint64_t hidden = hidden_parts(provenance, occasion);
  // A library that cannot be shown less of an event must not have matched it by what is hidden.
  return hidden != 0 && standing_.is_opaque ? Sight() : Sight{due, hidden};
}

/// Which sources an event names is not known ahead, so this is always the monitor's work.
Date Pass::due_for_sources(const Author& author, Occasion& occasion) const {
  Date latest = occasion.arrived;
  for (const std::string& name : author.sources) {
    const auto source = rules().sources().find(name);
    if (source == rules().sources().end()) continue;
    Date due = monitor_.due_for_derived(*source->second.read, author.principal.service, occasion);
    if (due > latest) due = std::min(due, Monitor(rules(), author.principal).due(source->second.declassify, occasion));
    latest = std::max(latest, due);
  }
  return latest;
}

bool Pass::looks_only_at_labels(const Provenance& provenance) const {
  return is_bound() && can_->read.is_free() && ruled_ == 0 && !is_derived(provenance);
}

std::uint64_t Pass::hidden_by_labels(const Provenance& provenance) const {
  std::uint64_t hidden = hidden_by_labels_;
  for (std::size_t index = 0; index < provenance.parts.size(); ++index) {
    if (!flows(provenance.parts[index].label, labels_.input)) hidden |= bit(most_parts + index);
  }
  return hidden;
}

std::uint64_t Pass::parts_at_risk(const Provenance& provenance) const { return hidden_by_labels(provenance) | ruled_; }

std::uint64_t Pass::hidden_parts(const Provenance& provenance, Occasion& occasion) const {
  std::uint64_t hidden = hidden_by_labels(provenance);
  if (is_bound() && ruled_ == 0) return hidden;
  for (std::size_t index = 0; index < channel_->parts.size(); ++index) {
    if ((hidden & bit(index)) != 0) continue;
    const Date due =
        is_bound() ? can_->parts[index].read.due(occasion) : monitor_.due(channel_->parts[index].policy.read, occasion);
    if (due > occasion.arrived) hidden |= bit(index);
  }
  return hidden;
}

NameSet Pass::attributes_in(std::uint64_t parts, const Provenance& provenance) const {
  NameSet attributes;
  const auto gather = [&](const auto& listed, std::size_t first) {
    for (std::size_t index = 0; index < listed.size(); ++index) {
      if ((parts & bit(first + index)) != 0) unite(attributes, listed[index].attributes);
    }
  };
  gather(channel_->parts, 0);
  gather(provenance.parts, most_parts);
  return attributes;
}

bool Pass::may_know_sender(const Provenance& provenance) const {
  return sees_senders_ && includes(labels_.input.secrecy, provenance.sender_secrecy);
}

Stamp Pass::stamp(const Provenance& provenance, std::uint64_t hidden) const {
  const auto party_of = [&](const Author& author) {
    return may_know_sender(provenance) ? Party{author.principal.service, author.process} : Party();
  };
  Stamp stamp{party_of(provenance.author), provenance.label};
  for (std::size_t index = 0; index < provenance.parts.size(); ++index) {
    if ((hidden & bit(most_parts + index)) == 0) stamp.parts.push_back(issue(provenance.parts[index]));
  }
  for (const Amendment& amendment : provenance.amendments)
    stamp.additions.push_back({party_of(amendment.author), issue(amendment.part)});
  stamp.is_request = provenance.permit.has_value();
  if (provenance.used) stamp.answers = provenance.used->reference;
  return stamp;
}

Part Pass::issue(Part part) const {
  for (Privilege& privilege : part.privileges)
    privilege = edition_->notary.issue(service(), privilege.tag, privilege.rights, privilege.proof);
  return part;
}

std::string Pass::outlook() const {
  const Capabilities can = Capabilities::of(rules(), monitor_.who(), standing_.channel);
  std::string text =
      fmt::format("{}\n{}\n{} {} {}", fmt::join(labels_.input.secrecy, " "), fmt::join(labels_.input.integrity, " "),
                  subscribes(), sees_senders_, can.read.in_words());
  for (std::size_t index = 0; index < can.parts.size(); ++index) {
    const bool is_hidden = (hidden_by_labels_ & bit(index)) != 0;
    if (!is_hidden && can.parts[index].read.is_free()) continue;
    text += fmt::format("\n{}: {}", fmt::join(channel_->parts[index].attributes, "."),
                        is_hidden ? "never" : can.parts[index].read.in_words());
  }
  return text;
}

}  // namespace streamhub::security
