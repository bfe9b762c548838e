// What a pass lets into the cluster, and the provenance that it gives to that.

#include <algorithm>

#include "common/time.hpp"
#include "security/pass.hpp"
#include "security/privileges.hpp"
#include "security/projection.hpp"

namespace streamhub::security {
namespace {

constexpr auto longest_invitation = std::chrono::hours(24);
constexpr std::size_t most_amendments = 8;

bool has_any(const Occasion& occasion, const NameSet& attributes) {
  return std::ranges::any_of(occasion.events.fields(occasion.event), [&](const EventBatch::Field& field) {
    return attributes.contains(occasion.events.names()[field.name]);
  });
}

}  // namespace

/// Readers of a channel are held to its policy anyway.
Author Pass::author(std::string_view except_source) const {
  Author author{monitor_.who(), standing_.process, rules().taint_of(service())};
  if (!author.sources.empty()) author.sources.erase(std::string(except_source));
  return author;
}

Result<std::shared_ptr<const Provenance>> Pass::mark(const Marking* marking, std::uint64_t id, Date now) const {
  if (marking == nullptr && (usual_ || !is_identified())) return usual_;
  const Marking none;
  const Marking& wanted = marking != nullptr ? *marking : none;
  auto provenance = label(wanted, author(standing_.channel));
  if (!provenance) return provenance.error();
  auto to = address(standing_.channel, wanted.to);
  if (!to) return to.error();
  provenance->to = std::move(*to);
  if (wanted.invitation) {
    auto permit = issue_permit(*wanted.invitation, id, now);
    if (!permit) return permit.error();
    provenance->permit = std::move(*permit);
  }
  auto shared = std::make_shared<const Provenance>(std::move(*provenance));
  if (marking == nullptr) usual_ = shared;
  return shared;
}

Result<std::shared_ptr<const Provenance>> Pass::mark_of_unit(Marking marking) const {
  if (marking == Marking()) return mark(nullptr, 0, {});
  auto provenance = label(std::move(marking), author(standing_.channel), false);
  if (!provenance) return provenance.error();
  auto to = address(standing_.channel, {});
  if (!to) return to.error();
  provenance->to = std::move(*to);
  return std::make_shared<const Provenance>(std::move(*provenance));
}

Result<Provenance> Pass::label(Marking marking, Author author, bool checks_privileges) const {
  if (!marking.secrecy.empty() || !marking.sender_secrecy.empty() || !marking.parts.empty())
    STREAMHUB_TRY(need_services("labels"));
  if (marking.parts.size() > most_parts) return bad_input("an event may have at most {} parts", most_parts);
  if (!marking.sender_secrecy.empty() && !rules().owner_of(standing_.channel).empty())
    return bad_input("the sender of a direct message is never secret");
  STREAMHUB_TRY(check_tags(marking.sender_secrecy));
  STREAMHUB_TRY(raise_secrecy(marking.secrecy));
  for (Part& part : marking.parts) {
    Result<> labelled = label_part(part);
    if (labelled && checks_privileges) labelled = check_privileges(part, marking.proofs);
    if (!labelled) return labelled.error().at("the part " + excerpt(part.name));
  }
  return Provenance{std::move(author),
                    {std::move(marking.secrecy), labels_.output.integrity},
                    std::move(marking.sender_secrecy),
                    std::move(marking.parts)};
}

/// Anybody may make data more secret. But a slip in a tag would hide it from all, and nobody would be told.
Result<> Pass::check_tags(const NameSet& tags) const {
  for (const std::string& tag : tags) {
    if (!Notary::has_made(tag) && !rules().knows(tag)) return bad_input("there is no tag {}", excerpt(tag));
  }
  return {};
}

Result<> Pass::raise_secrecy(NameSet& secrecy) const {
  STREAMHUB_TRY(check_tags(secrecy));
  unite(secrecy, labels_.output.secrecy);
  return {};
}

/// What is asked for is not refused but bent to the output label, so code works alike under any contamination.
Result<> Pass::label_part(Part& part) const {
  if (standing_.is_opaque) return bad_input("a channel that is encrypted, or has a plug-in library, can have no parts");
  for (const std::string& attribute : part.attributes) STREAMHUB_TRY(check_part_attribute(attribute));
  intersect(part.label.integrity, labels_.output.integrity);
  return raise_secrecy(part.label.secrecy);
}

/// Each gets its origin.
Result<> Pass::check_privileges(Part& part, const std::vector<Privilege>& proofs) const {
  if (part.privileges.empty()) return {};
  const auto held = Privileges::gather(rules(), edition_->notary, service(), proofs);
  if (!held) return held.error();
  for (Privilege& privilege : part.privileges) {
    auto origin = held->allow_delegating(privilege);
    if (!origin) return origin.error();
    privilege.proof = std::move(*origin);
  }
  return {};
}

Result<Party> Pass::address(const std::string& channel, const Party& to) const {
  const std::string_view owner = rules().owner_of(channel);
  if (owner.empty() && (!to.service.empty() || (is_identified() && !to.process.empty())))
    return bad_input("a direct message goes to a domain, and no service has {} among its domains", excerpt(channel));
  if (!to.service.empty() && to.service != owner)
    return bad_input("the domain {} is not that of the service {}", excerpt(channel), excerpt(to.service));
  if (owner.empty() || monitor_.may_address(owner, to.process)) return Party{std::string(owner), to.process};
  return lacks(
      fmt::format("address {} of {}", to.process.empty() ? "all processes" : excerpt(to.process), excerpt(owner)),
      fmt::format("services.{}.send.{}.processes", service(), owner));
}

Result<Permit> Pass::issue_permit(const Invitation& invitation, std::uint64_t id, Date now) const {
  if (invitation.within.count() <= 0 || invitation.within > longest_invitation)
    return bad_input("a request may wait for its reply for up to {:g} s", to_seconds(longest_invitation));
  if (standing_.is_opaque) return bad_input("a channel that is encrypted, or has a plug-in library, takes no requests");
  if (is_identified() && rules().owner_of(standing_.channel).empty())
    return bad_input("a request goes to a domain, and no service has {} among its domains", excerpt(standing_.channel));
  Permit permit{id, now + invitation.within, invitation.reference, standing_.channel, {service(), standing_.process}};
  if (invitation.domain.empty()) {
    if (!invitation.process.empty()) permit.to.process = invitation.process;
    return permit;
  }
  // Nobody can give what they do not have.
  if (!monitor_.may_publish(invitation.domain) || (is_identified() && rules().owner_of(invitation.domain).empty()))
    return lacks("have replies sent to " + excerpt(invitation.domain), fmt::format("services.{}.send", service()));
  auto to = address(invitation.domain, {{}, invitation.process});
  if (!to) return to.error();
  return Permit{id, permit.expires, invitation.reference, invitation.domain, std::move(*to), false};
}

Result<> Pass::admit(const EventBatch& events, Date now) const {
  Occasion occasion{events, 0, now};
  for (; occasion.event < events.size(); ++occasion.event, occasion.findings.clear()) {
    if ((is_bound() ? can_->update.due(occasion) : monitor_.due(channel_->policy.update, occasion)) > now) {
      return lacks(fmt::format("publish this event on {} now", excerpt(standing_.channel)),
                   fmt::format("channels.{}.update", standing_.channel));
    }
    STREAMHUB_TRY(admit_parts(occasion));
  }
  return {};
}

Result<> Pass::admit_parts(Occasion& occasion) const {
  for (std::size_t index = 0; index < channel_->parts.size(); ++index) {
    const PartRules& part = channel_->parts[index];
    const bool vouches = includes(labels_.output.integrity, part.label.integrity);
    const Date due = is_bound() ? can_->parts[index].update.due(occasion) : monitor_.due(part.policy.update, occasion);
    if ((vouches && due <= occasion.arrived) || !has_any(occasion, part.attributes)) continue;
    return lacks("publish the part " + excerpt(part.name), fmt::format("channels.{}.parts.{}.{}", standing_.channel,
                                                                       part.name, vouches ? "update" : "integrity"));
  }
  return {};
}

Result<Provenance> Pass::mark_reply(const Provenance& request, const Marking& marking, const EventBatch& reply,
                                    Date now) const {
  if (!request.permit) return failure("the event is no request, so it gives no permission to reply");
  const Permit& permit = *request.permit;
  if (now >= permit.expires) return failure("the permission to reply has expired");
  if (marking.invitation || marking.to != Party())
    return bad_input("a reply goes where its request says, and ends there");

  // The permit is made of the requester's rights, and ends with them.
  const Monitor requester(rules(), request.author.principal);
  Occasion occasion{reply, 0, now};
  const bool still_stands =
      requester.may_publish(permit.channel) &&
      (permit.leads_back || (rules().owner_of(permit.channel) == permit.to.service &&
                             requester.may_address(permit.to.service, permit.to.process) &&
                             requester.due(rules().channel(permit.channel).policy.update, occasion) <= now));
  if (!still_stands)
    return failure("the requester may not send this reply itself, so its permission does not cover it");

  Standing there = standing_;
  there.channel = permit.channel;
  Pass replier(edition_, std::move(there), monitor_.who().region, *account_);
  replier.take_labels(labels_);
  STREAMHUB_TRY(replier.admit_parts(occasion));
  auto provenance = replier.label(marking, author());
  if (!provenance) return provenance;
  provenance->to = permit.to;
  provenance->used = permit;
  return provenance;
}

Result<Provenance> Pass::mark_amended(Provenance event, Date arrived, const Part& part,
                                      const std::vector<Privilege>& proofs, const EventBatch& attributes,
                                      Date now) const {
  STREAMHUB_TRY(need_services("added parts"));
  STREAMHUB_TRY(allow_publishing());
  STREAMHUB_TRY(admit(attributes, now));
  if (event.used) return bad_input("a reply is delivered once, so nothing can be added to it");
  if (event.amendments.size() >= most_amendments)
    return bad_input("an event takes at most {} additions", most_amendments);
  const auto has_its_name = [&](const Amendment& earlier) { return earlier.part.name == part.name; };
  if (part.name.empty() || std::ranges::any_of(event.amendments, has_its_name))
    return bad_input("an added part needs a name that no earlier addition to the event has");
  Part labelled{part.name, {}, part.label, part.privileges};
  STREAMHUB_TRY(label_part(labelled));
  STREAMHUB_TRY(check_privileges(labelled, proofs));
  event.amendments.push_back({author(standing_.channel), std::move(labelled), arrived});
  return event;
}

}  // namespace streamhub::security
