// The mistakes that show only when all of the rules have been read.

#include <algorithm>

#include "common/spelling.hpp"
#include "security/monitor.hpp"
#include "tools/policy/toml_rules.hpp"

namespace streamhub::tools::settings {
namespace {

/// A pattern covers a slip in a channel's name too. So this looks for a channel without rules that is nearly the same.
std::string likely_meant(const security::Rules& rules, const std::string& channel) {
  NameTree named{"default"};
  for (const auto& [name, service] : rules.services()) {
    for (const NameSet* channels : {&service.publish, &service.subscribe, &service.domains})
      named.insert(channels->begin(), channels->end());
  }
  if (named.contains(channel)) return {};
  const auto meant = std::ranges::find_if(named, [&](const std::string& other) {
    return !other.ends_with('*') && !rules.channels.contains(other) && slips_between(channel, other);
  });
  return meant != named.end() ? *meant : std::string();
}

}  // namespace

std::shared_ptr<const security::Rules> RulesReader::finish() {
  for (const auto& [name, service] : rules_->services()) check_service(name, service);
  for (const auto& [name, channel] : rules_->channels) check_channel(name, channel);
  check_roles_of_tags();
  rules_->finish();
  return rules_;
}

void RulesReader::check_service(const std::string& name, const security::Service& service) {
  const auto object = [&](std::string_view key, std::string_view message) {
    reader_.contradiction(document_["services"][name], {key}, fmt::format("'services.{}.{}': {}", name, key, message));
  };
  for (const auto& [key, channels] : {std::pair("publish", &service.publish), {"subscribe", &service.subscribe}}) {
    for (const std::string& channel : *channels) {
      if (const std::string_view owner = rules_->owner_of(channel); !owner.empty())
        object(key, fmt::format("{} is a domain of {}, which alone receives there; others need send", excerpt(channel),
                                owner));
    }
  }
  for (const auto& [owner, addressees] : service.send) {
    for (const std::string& domain : addressees.domains) {
      if (!domain.ends_with('*') && rules_->owner_of(domain) != owner)
        object("send", fmt::format("{} is not among the domains of {}", excerpt(domain), owner));
    }
  }
  for (const std::string& tag : service.confined) {
    if (service.secrecy.contains(tag))
      object("confined", excerpt(tag) + " is in its secrecy too, which lets it take the tag off");
  }
}

void RulesReader::check_channel(const std::string& name, const security::ChannelRules& channel) {
  const auto object = [&](std::string_view message) {
    reader_.contradiction(document_["channels"], {name}, fmt::format("the channel {} {}", excerpt(name), message));
  };
  // A slip in its name would leave the one that was meant wide open.
  const auto uses_it = [&](const auto& service) {
    const security::Monitor grants(*rules_, {service.first, {}});
    return grants.is_granted_publishing(name) || grants.is_granted_subscribing(name);
  };
  if (std::ranges::none_of(rules_->services(), uses_it)) object("has parts or rules, but no service has a grant on it");
  if (const std::string meant = likely_meant(*rules_, name); !meant.empty())
    object(fmt::format("is in no grant by name, unlike {}; if that is no slip, name it in one", excerpt(meant)));
  const auto is_idle = [](const security::Policy& policy) { return !policy.read && !policy.declassify.empty(); };
  if (is_idle(channel.policy) || std::ranges::any_of(channel.parts, is_idle, &security::PartRules::policy))
    object("has a declassify rule without a read rule, so everybody may read it anyway");
}

/// The privilege to read under a tag is also the one to vouch with it.
void RulesReader::check_roles_of_tags() {
  NameTree secret;
  NameTree vouching;
  const auto note = [](NameTree& all, const NameSet& some) { all.insert(some.begin(), some.end()); };
  for (const auto& [name, service] : rules_->services()) {
    note(secret, service.secrecy);
    note(secret, service.confined);
    note(vouching, service.integrity);
    note(vouching, service.trust);
  }
  for (const auto& [name, channel] : rules_->channels) {
    for (const security::PartRules& part : channel.parts) {
      note(secret, part.label.secrecy);
      note(vouching, part.label.integrity);
    }
  }
  for (const std::string& tag : secret) {
    if (!vouching.contains(tag)) continue;
    reader_.contradiction(
        Reader::Section(&document_), {"services"},
        fmt::format("the tag {} is used for secrecy and for integrity; give each its own", excerpt(tag)));
  }
}

}  // namespace streamhub::tools::settings
