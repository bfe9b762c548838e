#include "security/taint.hpp"

#include <algorithm>
#include <utility>

namespace streamhub::security {
namespace {

bool overlap(const NameTree& patterns, std::string_view pattern) {
  if (!pattern.ends_with('*')) return covers(patterns, pattern);
  pattern.remove_suffix(1);
  const auto next = patterns.lower_bound(pattern);
  return covers(patterns, pattern) || (next != patterns.end() && next->starts_with(pattern));
}

bool may_read(const Rules& rules, const std::string& service, const Policy& policy) {
  return !policy.read || std::ranges::any_of(*policy.read, [&](const Clause& clause) {
    return clause.admits_from_somewhere(service, rules.lists);
  });
}

/// Where the data may be by now.
class Spread {
 public:
  Spread(const Rules& rules, const std::string& channel) : rules_(rules) {
    const std::string_view owner = rules.owner_of(channel);
    if (owner.empty()) {
      channels_.insert(channel);
    } else {
      addressed_.emplace(owner);
    }
  }

  [[nodiscard]] bool reaches(const std::string& name, const Service& service) const {
    return addressed_.contains(name) ||
           std::ranges::any_of(service.subscribe, [&](const auto& pattern) { return overlap(channels_, pattern); });
  }

  void pass_through(const std::string& name, const Service& service) {
    channels_.insert(service.publish.begin(), service.publish.end());
    address_all_of(service);
    if (service.domains.empty()) return;
    // A reply goes to the requester, or wherever that may send.
    for (const auto& [requester, its] : rules_.services()) {
      if (!its.send.contains(name)) continue;
      addressed_.insert(requester);
      address_all_of(its);
    }
  }

 private:
  void address_all_of(const Service& service) {
    for (const auto& [owner, addressees] : service.send) addressed_.insert(owner);
  }

  const Rules& rules_;
  NameTree channels_;
  NameTree addressed_;
};

}  // namespace

NameTree services_reached(const Rules& rules, const std::string& channel, const Policy& policy) {
  NameTree reached;
  Spread spread(rules, channel);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [name, service] : rules.services()) {
      if (reached.contains(name) || !spread.reaches(name, service) || !may_read(rules, name, policy)) continue;
      const bool takes_it_off = std::ranges::any_of(policy.declassify, [&, &who = name](const Clause& clause) {
        return clause.is_unconditional() && clause.admits({who, {}}, rules.lists);
      });
      if (takes_it_off) continue;
      reached.insert(name);
      spread.pass_through(name, service);
      has_grown = true;
    }
  }
  return reached;
}

}  // namespace streamhub::security
