#include "security/rules.hpp"

#include <algorithm>

#include "security/taint.hpp"

namespace streamhub::security {
namespace {

/// Or one that is empty.
template <typename Map>
const auto& find_in(const Map& map, const auto& key) {
  static const typename Map::mapped_type none{};
  const auto found = map.find(key);
  return found != map.end() ? found->second : none;
}

}  // namespace

std::string source_name(std::string_view channel, std::string_view part) {
  return part.empty() ? std::string(channel) : fmt::format("{}#{}", channel, part);
}

Result<> Rules::add(const std::string& name, Service service) {
  const auto claim = [&](auto& owners, const auto& key, std::string_view what) -> Result<> {
    const auto [owner, is_new] = owners.try_emplace(key, name);
    return is_new ? Result<>() : bad_input("it has the same {} as the service {}", what, excerpt(owner->second));
  };
  const Service& added = services_[name] = std::move(service);
  if (added.token) STREAMHUB_TRY(claim(by_token_, added.token->prefix(), "token"));
  if (!added.certificate.empty()) STREAMHUB_TRY(claim(by_certificate_, added.certificate, "certificate"));
  for (const std::string& domain : added.domains) STREAMHUB_TRY(claim(by_domain_, domain, "domain " + excerpt(domain)));
  return {};
}

void Rules::finish() {
  const auto note = [&](const NameSet& tags) { tags_.insert(tags.begin(), tags.end()); };
  for (const auto& [name, service] : services_) {
    for (const NameSet* tags :
         {&service.secrecy, &service.confined, &service.integrity, &service.trust, &service.delegate})
      note(*tags);
    makes_wait_ = makes_wait_ || service.quotas.publish_rate != SIZE_MAX;
  }
  for (const auto& [name, channel] : channels) {
    add_source(name, {}, channel.policy);
    for (const PartRules& part : channel.parts) {
      note(part.label.secrecy);
      note(part.label.integrity);
      add_source(name, part.name, part.policy);
    }
  }
}

void Rules::add_source(const std::string& channel, std::string_view part, const Policy& policy) {
  if (!policy.read) return;
  const std::string source = source_name(channel, part);
  sources_[source] = policy;
  for (const std::string& service : services_reached(*this, channel, policy)) taints_[service].insert(source);
  makes_wait_ = makes_wait_ || std::ranges::any_of(*policy.read, &Clause::makes_wait) ||
                std::ranges::any_of(policy.declassify, &Clause::makes_wait);
}

std::optional<std::string> Rules::with_token(const Digest& token) const {
  const std::string& name = find_in(by_token_, token.prefix());
  return service(name).token == token ? std::optional(name) : std::nullopt;
}

std::optional<std::string> Rules::with_certificate(const std::string& name) const {
  const std::string& owner = find_in(by_certificate_, name);
  return owner.empty() ? std::nullopt : std::optional(owner);
}

const Service& Rules::service(const std::string& name) const { return find_in(services_, name); }
const ChannelRules& Rules::channel(std::string_view name) const { return find_in(channels, name); }
std::string_view Rules::owner_of(const std::string& channel) const { return find_in(by_domain_, channel); }
const NameSet& Rules::taint_of(const std::string& service) const { return find_in(taints_, service); }

}  // namespace streamhub::security
