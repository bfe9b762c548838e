#include "security/authority.hpp"

#include <algorithm>

#include "security/monitor.hpp"
#include "security/privileges.hpp"

namespace streamhub::security {
namespace {

constexpr std::size_t most_tags = 64;

Error lacks(std::string_view to, std::string_view tag) {
  return failure("the unit has no privilege to {} the tag {}", to, excerpt(tag));
}

Result<> change(NameSet& tags, bool adds, const std::string& tag) {
  if (!adds) {
    tags.erase(tag);
  } else if (tags.size() < most_tags) {
    tags.insert(tag);
  } else if (!tags.contains(tag)) {
    return bad_input("a label may have at most {} tags of a kind", most_tags);
  }
  return {};
}

}  // namespace

Authority Authority::of(const Service& granted, const std::string& service) {
  Authority authority{first_labels(granted)};
  const auto give = [&](const NameSet& tags, Rights rights) {
    for (const std::string& tag : tags) authority.hold({tag, rights, rights.delegate_add ? service : ""});
  };
  give(granted.secrecy, {.add = true, .remove = true});
  give(granted.integrity, {.add = true, .remove = true});
  give(granted.confined, {.add = true});
  give(granted.delegate, {.delegate_add = true, .delegate_remove = true});
  return authority;
}

void Authority::hold(const Privilege& privilege) {
  Holding& holding = holdings[privilege.tag];
  ++holding.references;
  for (bool Rights::* const right : {&Rights::add, &Rights::remove, &Rights::delegate_add, &Rights::delegate_remove})
    holding.rights.*right = holding.rights.*right || privilege.rights.*right;
  if (privilege.proof.empty()) return;
  borrowed.emplace(privilege.tag, privilege.proof);
  if (holding.origin.empty() && (privilege.rights.delegate_add || privilege.rights.delegate_remove))
    holding.origin = privilege.proof;
}

void Authority::drop(const std::string& tag) {
  const auto holding = holdings.find(tag);
  if (--holding->second.references == 0) holdings.erase(holding);
}

Rights Authority::rights_over(std::string_view tag) const {
  const auto holding = holdings.find(tag);
  return holding == holdings.end() ? Rights() : holding->second.rights;
}

Result<Privilege> Authority::delegate(const std::string& tag, Rights rights) const {
  if (rights == Rights()) return bad_input("the privilege over {} gives no right", excerpt(tag));
  if (!may_delegate(rights_over(tag), rights)) return lacks("delegate these rights over", tag);
  return Privilege{tag, rights, holdings.find(tag)->second.origin};
}

Result<> Authority::change_output(Component component, bool adds, const std::string& tag) {
  if (component == Component::integrity) {
    if (adds && !rights_over(tag).add) return lacks("vouch with", tag);
    return change(labels.output.integrity, adds, tag);
  }
  if (!adds && labels.output.secrecy.contains(tag) && !rights_over(tag).remove) return lacks("publish without", tag);
  return change(labels.output.secrecy, adds, tag);
}

Result<> Authority::change_both(Component component, bool adds, const std::string& tag) {
  const bool is_secrecy = component == Component::secrecy;
  NameSet Label::* const tags = is_secrecy ? &Label::secrecy : &Label::integrity;
  if (adds && !rights_over(tag).add) return lacks(is_secrecy ? "read under" : "vouch with", tag);
  if (!adds && !rights_over(tag).remove) return lacks("drop", tag);
  // In this order, a label that is full leaves the unit no freer than it was.
  STREAMHUB_TRY(change(labels.output.*tags, adds, tag));
  return change(labels.input.*tags, adds, tag);
}

Result<Authority> Authority::for_child(const Label& wanted) const {
  Authority child{.borrowed = borrowed};
  Label& input = child.labels.input;
  input = {labels.output.secrecy, labels.input.integrity};
  // A tag that the parent has only in its output label must not let the child read under it.
  intersect(input.secrecy, labels.input.secrecy);
  child.labels.output.secrecy = labels.output.secrecy;
  for (const std::string& tag : wanted.secrecy) {
    if (!labels.input.secrecy.contains(tag) && !rights_over(tag).add) return lacks("have a child read under", tag);
    STREAMHUB_TRY(change(input.secrecy, true, tag));
    STREAMHUB_TRY(change(child.labels.output.secrecy, true, tag));
  }
  for (const std::string& tag : wanted.integrity) {
    STREAMHUB_TRY(change(input.integrity, true, tag));
    if (labels.output.integrity.contains(tag)) child.labels.output.integrity.insert(tag);
  }
  return child;
}

bool Authority::stands(const Rules& rules) const {
  return std::ranges::all_of(borrowed,
                             [&](const auto& one) { return rules.service(one.second).delegate.contains(one.first); });
}

bool may_converse(const Labels& one, const Labels& other) {
  return flows(one.output, other.input) && flows(other.output, one.input);
}

bool share_policies(const Rules& rules, const Principal& one, const Principal& other) {
  if (one == other) return true;
  const NameSet& sources = rules.taint_of(one.service);
  return sources == rules.taint_of(other.service) && std::ranges::all_of(sources, [&](const std::string& source) {
           const std::optional<Rule>& read = rules.sources().at(source).read;
           return Monitor(rules, one).may_always(read) && Monitor(rules, other).may_always(read);
         });
}

}  // namespace streamhub::security
