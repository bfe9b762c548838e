#include "tools/policy/toml_rules.hpp"

#include <algorithm>
#include <regex>
#include <sstream>

#include "client/protocol/names.hpp"
#include "security/projection.hpp"
#include "tools/server/quantities.hpp"

namespace streamhub::tools::settings {
namespace {

using security::Date;
using Check = std::function<Result<>(std::string_view)>;

Result<> each_text(const toml::node& node, const Check& take) {
  if (!node.is_array()) return bad_input(R"(expected a list of names in quotes, such as ["a", "b"])");
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_string()) return bad_input("expected only names in quotes");
    STREAMHUB_TRY(take(item.as_string()->get()));
  }
  return {};
}

Setter names(NameSet& target, Check check) {
  return [&target, check = std::move(check)](const toml::node& node) {
    NameTree read;
    Result<> outcome = each_text(node, [&](std::string_view name) { return check(*read.emplace(name).first); });
    unite(target, flattened(read));
    return outcome;
  };
}

Setter patterns(NameSet& target, std::string_view kind) {
  return names(target, [kind](std::string_view pattern) -> Result<> {
    if (pattern == "*") return {};
    return protocol::check_name(pattern.substr(0, pattern.size() - (pattern.ends_with('*') ? 1 : 0)), kind);
  });
}

Setter tags(NameSet& target) {
  return names(target, [](std::string_view name) { return protocol::check_name(name, "tag"); });
}

/// The value is not quoted in the error, since it may be the token itself.
Setter digest(std::optional<security::Digest>& target) {
  return [&target](const toml::node& node) -> Result<> {
    target = security::Digest::from_hex(node.value_or(std::string_view()));
    if (!target)
      return bad_input("expected the token's SHA-256 in 64 hexadecimal digits, as streamhub token new gives it");
    if (target == security::Digest::of("")) return bad_input("this is the SHA-256 of an empty token");
    return {};
  };
}

Setter date(std::optional<Date>& target) {
  return [&target](const toml::node& node) -> Result<> {
    target = date_of(node);
    return target ? Result<>() : bad_input("expected a date and a time with its offset, such as 2027-01-31T09:00:00Z");
  };
}

Setter hours(std::optional<security::Hours>& target) {
  return [&target](const toml::node& node) -> Result<> {
    static const std::regex form(R"(([01]\d|2[0-3]):([0-5]\d)-([01]\d|2[0-4]):([0-5]\d))");
    const std::string text = node.value_or(std::string());
    const Error expected = bad_input(R"(expected two different times of day in UTC, such as "07:00-15:30")");
    std::smatch found;
    if (text.size() > 11 || !std::regex_match(text, found, form)) return expected;
    const auto time = [&](std::size_t at) {
      return std::chrono::minutes((60 * std::stoi(found[at])) + std::stoi(found[at + 1]));
    };
    target = {time(1), time(3)};
    return time(1) != time(3) && time(3) <= std::chrono::days(1) ? Result<>() : expected;
  };
}

Setter content(std::optional<security::Content>& target) {
  return [&target](const toml::node& node) -> Result<> {
    const std::string text = node.value_or(std::string());
    if (text.find_first_not_of(" \t\r\n") == std::string::npos) return bad_input("expected a filter in quotes");
    auto parsed = security::Content::parse(text);
    if (!parsed) return parsed.error();
    target = std::move(*parsed);
    return {};
  };
}

}  // namespace

std::optional<Date> date_of(const toml::node& node) {
  using namespace std::chrono;
  const auto written = node.value_exact<toml::date_time>();
  if (!written || !written->offset) return std::nullopt;
  const sys_days day_of = year(written->date.year) / written->date.month / written->date.day;
  return day_of.time_since_epoch() + std::chrono::hours(written->time.hour) +
         minutes(written->time.minute - written->offset->minutes) + seconds(written->time.second) +
         floor<Date>(nanoseconds(written->time.nanosecond));
}

Keys RulesReader::with_top_level(Keys keys) {
  keys["services"] = [this](const toml::node& node) { return services(node); };
  keys["lists"] = [this](const toml::node& node) { return lists(node); };
  keys["regions"] = [this](const toml::node& node) { return regions(node); };
  return keys;
}

Keys RulesReader::with_channel(const std::string& channel, Keys keys) {
  keys["parts"] = [this, channel](const toml::node& node) { return parts(channel, node); };
  return with_policy([this, channel]() -> auto& { return rules_->channels[channel].policy; }, Waits::may,
                     std::move(keys));
}

Result<> RulesReader::services(const toml::node& node) {
  if (node.is_table() && node.as_table()->empty())
    return bad_input("there is no service here, so everybody would be let in; add one, or take the table out");
  return reader_.each_key(
      node, [&](std::string_view name, const toml::node& value) { return service(std::string(name), value); });
}

Result<> RulesReader::service(const std::string& name, const toml::node& node) {
  STREAMHUB_TRY(protocol::check_service_name(name));
  security::Service read;
  STREAMHUB_TRY(reader_.table({
      {"token_sha256", digest(read.token)},
      {"certificate", settings::text(read.certificate)},
      {"publish", patterns(read.publish, "channel")},
      {"subscribe", patterns(read.subscribe, "channel")},
      {"domains", names(read.domains, protocol::check_channel_name)},
      {"send", [&](const toml::node& listed) { return addressees(listed, read); }},
      {"secrecy", tags(read.secrecy)},
      {"confined", tags(read.confined)},
      {"integrity", tags(read.integrity)},
      {"trust", tags(read.trust)},
      {"delegate", tags(read.delegate)},
      {"regions", references(read.regions, "regions")},
      {"admin", truth(read.is_admin)},
      {"connections", count(read.quotas.connections, 1, INT32_MAX)},
      {"subscriptions", count(read.quotas.subscriptions, 0, INT32_MAX)},
      {"publish_rate", count(read.quotas.publish_rate, 1, INT32_MAX)},
      {"units", count(read.quotas.units, 0, INT32_MAX)},
  })(node));
  if (!node.as_table()->contains("token_sha256") && !node.as_table()->contains("certificate"))
    return bad_input("a service needs token_sha256 or certificate");
  return rules_->add(name, std::move(read));
}

Result<> RulesReader::addressees(const toml::node& node, security::Service& service) {
  return reader_.each_key(node, [&](std::string_view owner, const toml::node& value) -> Result<> {
    STREAMHUB_TRY(check_defined(owner, "services"));
    auto& [processes, domains] = service.send[std::string(owner)];
    STREAMHUB_TRY(reader_.table(
        {{"processes", patterns(processes, "process")}, {"domains", patterns(domains, "channel")}})(value));
    if (value.as_table()->contains("processes") && value.as_table()->contains("domains")) return {};
    return bad_input(R"(it needs both processes and domains; ["*"] stands for all)");
  });
}

Result<> RulesReader::lists(const toml::node& node) {
  return reader_.each_key(node, [&](std::string_view name, const toml::node& value) {
    auto& members = rules_->lists[std::string(name)];
    return each_text(value, [&](std::string_view member) {
      members.emplace(member);
      return check_defined(member, "services");
    });
  });
}

Result<> RulesReader::regions(const toml::node& node) {
  return reader_.each_key(node, [&](std::string_view name, const toml::node& value) -> Result<> {
    STREAMHUB_TRY(protocol::check_name(name, "region"));
    if (!value.is_array() || value.as_array()->empty()) return bad_input(R"(expected ranges, such as ["10.1.0.0/16"])");
    return each_text(value, [&](std::string_view range) { return rules_->regions.add(std::string(name), range); });
  });
}

Result<> RulesReader::parts(const std::string& channel, const toml::node& node) {
  if (node.is_table() && node.as_table()->size() > security::most_parts)
    return bad_input("a channel may have at most {} parts", security::most_parts);
  return reader_.each_key(node, [&](std::string_view name, const toml::node& value) -> Result<> {
    STREAMHUB_TRY(protocol::check_name(name, "part"));
    security::PartRules& part = rules_->channels[channel].parts.emplace_back(security::PartRules{std::string(name)});
    const Keys keys = with_policy([&]() -> auto& { return part.policy; }, Waits::never,
                                  {
                                      {"attributes", names(part.attributes, security::check_part_attribute)},
                                      {"secrecy", tags(part.label.secrecy)},
                                      {"integrity", tags(part.label.integrity)},
                                      {"hides_sender", truth(part.hides_sender)},
                                  });
    STREAMHUB_TRY(reader_.table(keys)(value));
    const bool has_rule = value.as_table()->contains("read") || value.as_table()->contains("update");
    if (!part.attributes.empty() && (part.label != Label() || has_rule)) return {};
    return bad_input("a part needs attributes, and secrecy, integrity or a rule, or it would protect nothing");
  });
}

Keys RulesReader::with_policy(const std::function<security::Policy&()>& policy, Waits waits, Keys keys) {
  const auto into = [&](auto member, Waits its_waits) -> Setter {
    return [this, policy, member, its_waits](const toml::node& node) -> Result<> {
      auto read = rule(node, its_waits);
      policy().*member = read ? std::move(*read) : security::Rule();
      return read ? Result<>() : read.error();
    };
  };
  keys["read"] = into(&security::Policy::read, waits);
  keys["update"] = into(&security::Policy::update, Waits::never);
  keys["declassify"] = into(&security::Policy::declassify, Waits::may);
  return keys;
}

Result<security::Rule> RulesReader::rule(const toml::node& node, Waits waits) {
  if (!node.is_array()) return bad_input(R"(expected a list of clauses, such as [{{ lists = ["licensed"] }}])");
  security::Rule clauses;
  for (const toml::node& item : *node.as_array()) {
    auto read = clause(item, waits);
    if (!read) return read.error().at(fmt::format("clause {}", clauses.size() + 1));
    clauses.push_back(std::move(*read));
  }
  return clauses;
}

Result<security::Clause> RulesReader::clause(const toml::node& node, Waits waits) {
  security::Clause read;
  Duration delay{};
  STREAMHUB_TRY(reader_.table({
      {"services", references(read.services, "services")},
      {"lists", references(read.lists, "lists")},
      {"regions", references(read.regions, "regions")},
      {"not_services", references(read.not_services, "services")},
      {"not_lists", references(read.not_lists, "lists")},
      {"not_regions", references(read.not_regions, "regions")},
      {"delay", duration(delay, "30d")},
      {"from", date(read.from)},
      {"until", date(read.until)},
      {"hours", hours(read.hours)},
      {"where", content(read.where)},
  })(node));
  read.delay = std::chrono::ceil<std::chrono::milliseconds>(delay);
  if (waits == Waits::never && delay > Duration::zero())
    return bad_input("only whole events can wait, so a delay belongs in a channel's read rule, or in declassify");
  if (read.from && read.until && read.from >= read.until) return bad_input("from must be before until");
  return read;
}

Setter RulesReader::references(NameSet& target, std::string_view table) {
  return [this, &target, table](const toml::node& node) -> Result<> {
    STREAMHUB_TRY(names(target, [&](std::string_view name) { return check_defined(name, table); })(node));
    return target.empty() ? bad_input("an empty list here would be no condition at all; name some, or take it out")
                          : Result<>();
  };
}

Result<> RulesReader::check_defined(std::string_view name, std::string_view table) const {
  return document_[table][name] ? Result<>() : bad_input("there is no {} in [{}]", excerpt(name), table);
}

std::string RulesReader::text() const {
  const auto copy = [](const toml::table& from, std::initializer_list<std::string_view> keys) {
    toml::table some;
    for (const std::string_view key : keys) {
      if (const toml::node* const value = from.get(key)) some.insert(key, *value);
    }
    return some;
  };
  toml::table policy = copy(document_, {"services", "lists", "regions"});
  toml::table channels;
  for (const auto& [name, channel] : rules_->channels)
    channels.insert(name, copy(*document_["channels"][name].as_table(), {"parts", "read", "update", "declassify"}));
  if (!channels.empty()) policy.insert("channels", std::move(channels));
  std::ostringstream out;
  out << toml::toml_formatter(policy, toml::format_flags::none);
  return out.str();
}

}  // namespace streamhub::tools::settings
