// What a pass allows as a whole.

#include "security/pass.hpp"

#include <algorithm>

#include "security/privileges.hpp"

namespace streamhub::security {
namespace {

std::shared_ptr<const Capabilities> bind_capabilities(const std::shared_ptr<const Edition>& edition,
                                                      const Principal& who, const std::string& channel) {
  if (!edition->analysis) return nullptr;
  if (edition->rules->channels.contains(channel)) return {edition, edition->analysis->find(channel, who)};
  // Without rules of its own, a channel leaves nothing to analyse but two grants.
  return std::make_shared<Capabilities>(Capabilities::of(*edition->rules, who, channel));
}

}  // namespace

Pass::Pass(std::shared_ptr<const Edition> edition, Standing standing, std::string region, Account& account)
    : edition_(std::move(edition)),
      standing_(std::move(standing)),
      account_(&account),
      monitor_(rules(), {standing_.service, std::move(region)}),
      channel_(&rules().channel(standing_.channel)),
      can_(bind_capabilities(edition_, monitor_.who(), standing_.channel)) {
  standing_.clearance.reset();
  take_labels(first_labels(rules().service(service())));
}

void Pass::take_labels(const Labels& labels) {
  labels_ = labels;
  usual_.reset();
  hidden_by_labels_ = ruled_ = 0;
  sees_senders_ = true;
  const auto writes_freely = [&](const Policy& policy) {
    return is_bound() ? monitor_.may_always(policy.update) : !policy.update;
  };
  inspects_events_ = !writes_freely(channel_->policy);
  for (std::size_t index = 0; index < channel_->parts.size(); ++index) {
    const PartRules& part = channel_->parts[index];
    const bool is_cleared = includes(labels_.input.secrecy, part.label.secrecy);
    if (!is_cleared) hidden_by_labels_ |= std::uint64_t{1} << index;
    const bool reads_freely = monitor_.may_always(part.policy.read);
    if (!reads_freely) ruled_ |= std::uint64_t{1} << index;
    if (part.hides_sender && !(is_cleared && reads_freely)) sees_senders_ = false;
    if (!writes_freely(part.policy) || !includes(labels_.output.integrity, part.label.integrity))
      inspects_events_ = true;
  }
  // A direct message is worth little without its sender.
  sees_senders_ = sees_senders_ || !rules().owner_of(standing_.channel).empty();
}

bool Pass::subscribes() const {
  if (standing_.takes_replies) return publishes();
  return is_bound() ? can_->subscribes : monitor_.may_subscribe(standing_.channel);
}

Error Pass::lacks(std::string_view what, std::string_view key) const {
  return failure("the service {} may not {} ({})", excerpt(service()), what, key);
}

Result<> Pass::allow_publishing() const {
  if (publishes()) return {};
  const std::string& channel = standing_.channel;
  const std::string what = "publish on " + excerpt(channel);
  if (monitor_.is_granted_publishing(channel)) return lacks(what, fmt::format("channels.{}.update", channel));
  return lacks(what, fmt::format("services.{}.{}", service(), rules().owner_of(channel).empty() ? "publish" : "send"));
}

Result<> Pass::allow_subscribing() const {
  if (standing_.takes_replies) return allow_publishing();
  if (subscribes()) return {};
  const std::string& channel = standing_.channel;
  const std::string what = "subscribe on " + excerpt(channel);
  if (monitor_.is_granted_subscribing(channel)) return lacks(what, fmt::format("channels.{}.read", channel));
  return lacks(what, rules().owner_of(channel).empty() ? fmt::format("services.{}.subscribe", service())
                                                       : "it is another service's domain");
}

Result<> Pass::allow_administering() const {
  if (rules().is_open() || rules().service(service()).is_admin) return {};
  return lacks("use operators' commands", fmt::format("services.{}.admin", service()));
}

Result<> Pass::allow_connecting() const {
  const std::size_t most = account_->quotas.connections;
  if (account_->connections < most) return {};
  return lacks(fmt::format("have more than {} connections", format_count(most)),
               fmt::format("services.{}.connections", service()));
}

Result<> Pass::allow_hosting() const {
  if (rules().is_open() || account_->quotas.units > 0) return {};
  return lacks("deploy units", fmt::format("services.{}.units", service()));
}

Result<> Pass::need_services(std::string_view what) const {
  if (is_identified()) return {};
  return bad_input("{} protect nothing where nobody is identified; add [services] to the configuration", what);
}

Result<> Pass::relabel(Clearance clearance) {
  STREAMHUB_TRY(need_services("labels"));
  const auto privileges = Privileges::gather(rules(), edition_->notary, service(), clearance.privileges);
  if (!privileges) return privileges.error();
  STREAMHUB_TRY(privileges->allow(labels_, clearance.labels));
  // It must also stand by itself, as it will have to on the next connection.
  STREAMHUB_TRY(privileges->allow(first_labels(rules().service(service())), clearance.labels));
  take_labels(clearance.labels);
  standing_.clearance = std::move(clearance);
  return {};
}

Result<Privilege> Pass::make_tag(std::string_view seed) const {
  STREAMHUB_TRY(need_services("tags"));
  return edition_->notary.make_tag(service(), seed);
}

}  // namespace streamhub::security
