#include "security/privileges.hpp"

#include <algorithm>

namespace streamhub::security {

bool flows(const Label& from, const Label& to) {
  return includes(to.secrecy, from.secrecy) && includes(from.integrity, to.integrity);
}

bool may_delegate(const Rights& held, const Rights& wanted) {
  return (held.delegate_add || !(wanted.add || wanted.delegate_add)) &&
         (held.delegate_remove || !(wanted.remove || wanted.delegate_remove));
}

Labels first_labels(const Service& service) {
  Labels labels{.input = {service.secrecy, service.trust}, .output = {service.confined, service.integrity}};
  labels.input.secrecy.insert(service.confined.begin(), service.confined.end());
  return labels;
}

Result<Privileges> Privileges::gather(const Rules& rules, const Notary& notary, const std::string& service,
                                      const std::vector<Privilege>& shown) {
  Privileges all(rules.service(service), service);
  for (const Privilege& privilege : shown) {
    const std::optional<std::string> origin = notary.origin_of(privilege, service);
    if (!origin)
      return failure("the privilege over {} was not given to the service {}", excerpt(privilege.tag), excerpt(service));
    if (!Notary::has_made(privilege.tag) && !rules.service(*origin).delegate.contains(privilege.tag))
      return failure("the privilege over {} has been revoked", excerpt(privilege.tag));
    all.shown_.emplace(privilege.tag, Held{privilege.rights, *origin});
  }
  return all;
}

std::vector<Privileges::Held> Privileges::over(const std::string& tag) const {
  const bool owns = granted_->secrecy.contains(tag) || granted_->integrity.contains(tag);
  const bool delegates = granted_->delegate.contains(tag);
  std::vector<Held> all{{{owns || granted_->confined.contains(tag), owns, delegates, delegates}, service_}};
  for (auto [next, end] = shown_.equal_range(tag); next != end; ++next) all.push_back(next->second);
  return all;
}

Result<> Privileges::allow(const Labels& before, const Labels& after) const {
  const auto need = [&](const NameSet& tags, const NameSet& except, bool Rights::* right, std::string_view to) {
    const auto lacking = std::ranges::find_if(tags, [&](const std::string& tag) {
      return !except.contains(tag) && std::ranges::none_of(over(tag), right, &Held::rights);
    });
    if (lacking == tags.end()) return Result<>();
    return Result<>(
        failure("the service {} has no privilege to {} the tag {}", excerpt(service_), to, excerpt(*lacking)));
  };
  STREAMHUB_TRY(need(after.input.secrecy, {}, &Rights::add, "read under"));
  // Nothing confines a client, so what a unit may read but not pass on must not reach one.
  NameSet of_units;
  std::ranges::copy_if(after.input.secrecy, std::inserter(of_units, of_units.end()), Notary::is_of_a_unit);
  STREAMHUB_TRY(need(of_units, {}, &Rights::remove, "take out of the cluster what has"));
  STREAMHUB_TRY(need(after.output.integrity, {}, &Rights::add, "vouch with"));
  STREAMHUB_TRY(need(after.input.secrecy, after.output.secrecy, &Rights::remove, "publish without"));
  STREAMHUB_TRY(need(before.input.secrecy, after.input.secrecy, &Rights::remove, "drop"));
  // Of the integrity that it reads under, only that which the configuration demands is binding.
  return need(granted_->trust, after.input.integrity, &Rights::remove, "read what lacks");
}

Result<std::string> Privileges::allow_delegating(const Privilege& wanted) const {
  const Rights& rights = wanted.rights;
  if (rights == Rights()) return bad_input("the privilege over {} gives no right", excerpt(wanted.tag));
  for (const auto& [held, origin] : over(wanted.tag)) {
    if (may_delegate(held, rights)) return origin;
  }
  return failure("the service {} may not delegate these rights over the tag {}", excerpt(service_),
                 excerpt(wanted.tag));
}

}  // namespace streamhub::security
