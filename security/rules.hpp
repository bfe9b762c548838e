// Who may do what, as the configuration says it. docs/security.md explains the model.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "common/result.hpp"
#include "security/policy.hpp"
#include "security/regions.hpp"
#include "security/token.hpp"

namespace streamhub::security {

/// Of a channel's configuration, and again of a publisher's marking. Each takes a bit.
constexpr std::size_t most_parts = 32;

/// The most that one service may have of each DCCP.
struct Quotas {
  std::size_t connections = SIZE_MAX;
  std::size_t subscriptions = SIZE_MAX;
  std::size_t publish_rate = SIZE_MAX;  ///< Events a second.
  std::size_t units = 0;                ///< Deployed modules, in the whole cluster.
};

/// What may be addressed of another service: each of these processes on each of these domains. The two are kept apart,
/// so the size grows with their sum.
struct Addressees {
  NameSet processes;
  NameSet domains;
};

/// An identity, and its grants. What is not granted is refused. A channel or a process that ends in * stands for all
/// that begin so.
struct Service {
  std::optional<Digest> token;
  std::string certificate;  ///< The common name in its clients' certificates.
  NameSet publish;
  NameSet subscribe;
  NameSet domains;                                      ///< The channels that it owns.
  std::map<std::string, Addressees, std::less<>> send;  ///< By the other service.

  NameSet secrecy;    ///< Tags under which it reads, and which it may take off.
  NameSet confined;   ///< Tags under which it reads, and which stay on all that it publishes.
  NameSet integrity;  ///< Tags with which it vouches.
  NameSet trust;      ///< Tags without which it reads nothing.
  NameSet delegate;   ///< Tags over which it may give privileges to others.

  NameSet regions;  ///< Where it is expected, which decides only what is worked out ahead. Empty for anywhere.
  bool is_admin = false;
  Quotas quotas;
};

/// Top-level attributes of a channel's events. Readers need all of the secrecy, and writers all of the integrity.
struct PartRules {
  std::string name;
  NameSet attributes;
  Label label;
  Policy policy;
  bool hides_sender = true;  ///< From those who may not read it, since a sender often gives its part away.
};

struct ChannelRules {
  Policy policy;
  std::vector<PartRules> parts;
};

/// A channel's or a part's policy, as derived data names it: "prices", or "prices#depth".
std::string source_name(std::string_view channel, std::string_view part = {});

/// Whether a name is among these names and patterns.
bool covers(const auto& patterns, std::string_view name) {
  if (patterns.empty()) return false;
  if (patterns.contains(name)) return true;
  for (std::string pattern = std::string(name) + '*'; !patterns.contains(pattern); pattern.back() = '*') {
    pattern.pop_back();
    if (pattern.empty()) return false;
  }
  return true;
}

/// It is filled once, and then shared and never changed. A change of policy makes a new one.
class Rules {
 public:
  /// Refuses a token, a certificate or a domain that another service has.
  Result<> add(const std::string& name, Service service);

  /// Once all is in.
  void finish();

  /// Without services, nobody needs an identity, and all have the empty name.
  [[nodiscard]] bool is_open() const { return services_.empty(); }

  [[nodiscard]] std::optional<std::string> with_token(const Digest& token) const;
  [[nodiscard]] std::optional<std::string> with_certificate(const std::string& name) const;

  /// Each gives one without grants or rules for a name that is not known.
  [[nodiscard]] const Service& service(const std::string& name) const;
  [[nodiscard]] const ChannelRules& channel(std::string_view name) const;

  /// Empty if the channel is no domain.
  [[nodiscard]] std::string_view owner_of(const std::string& channel) const;

  /// Whether any service or part names the tag.
  [[nodiscard]] bool knows(std::string_view tag) const { return tags_.contains(tag); }

  /// The policies with a `read` rule, by their source_name.
  [[nodiscard]] const std::map<std::string, Policy, std::less<>>& sources() const { return sources_; }

  /// The sources whose data may reach a service, so that what it publishes may be derived from them.
  [[nodiscard]] const NameSet& taint_of(const std::string& service) const;

  /// Whether a publisher or an event may have to wait for the clock.
  [[nodiscard]] bool makes_wait() const { return makes_wait_; }

  [[nodiscard]] const boost::unordered_flat_map<std::string, Service>& services() const { return services_; }

  std::map<std::string, ChannelRules, std::less<>> channels;
  Lists lists;
  Regions regions;

 private:
  void add_source(const std::string& channel, std::string_view part, const Policy& policy);

  boost::unordered_flat_map<std::string, Service> services_;
  boost::unordered_flat_map<std::size_t, std::string> by_token_;  // by the prefix of its digest
  boost::unordered_flat_map<std::string, std::string> by_certificate_;
  boost::unordered_flat_map<std::string, std::string> by_domain_;
  NameTree tags_;
  std::map<std::string, Policy, std::less<>> sources_;
  boost::unordered_flat_map<std::string, NameSet> taints_;
  bool makes_wait_ = false;
};

}  // namespace streamhub::security
