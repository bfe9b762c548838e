#include "security/policy.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "common/time.hpp"
#include "libfilter/language/evaluator.hpp"
#include "libfilter/language/lookups.hpp"
#include "libfilter/language/parser.hpp"
#include "security/outline.hpp"
#include "security/token.hpp"

namespace streamhub::security {
namespace {

bool contains(const Hours& hours, Date date) {
  const Date time = date - std::chrono::floor<std::chrono::days>(date);
  return hours.from < hours.until ? hours.from <= time && time < hours.until : hours.from <= time || time < hours.until;
}

}  // namespace

std::string format_date(Date date) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(date).count();
  return fmt::format("{:%FT%TZ}", fmt::gmtime(seconds));
}

Result<Content> Content::parse(std::string text) {
  auto parsed = filter::parse_filter(text);
  if (!parsed) return parsed.error();
  if (parsed->stateful) return bad_input("a rule judges each event by itself, so it can have no AVG or EVERY");
  const std::uint64_t fingerprint = Digest::of(text).prefix();
  NameSet attributes = flattened(Outline::of(text, {})->attributes);
  return Content{std::move(text), std::move(attributes), fingerprint,
                 std::make_shared<filter::Expression>(std::move(parsed->gate))};
}

void BatchFindings::clear() {
  contents_.clear();
  outcomes_.clear();
  is_mixed_ = is_overfull_ = false;
}

bool BatchFindings::holds(const Content& content, const EventBatch& events, std::size_t event) {
  const auto bit = static_cast<std::size_t>(std::ranges::find(contents_, content.fingerprint) - contents_.begin());
  if (bit == 64) {
    is_overfull_ = true;
    return filter::holds(*content.condition, events, event);
  }
  if (bit == contents_.size()) {
    contents_.push_back(content.fingerprint);
    outcomes_.resize(events.size());
    filter::Lookups lookups;
    for (std::size_t each = 0; each < events.size(); ++each) {
      if (evaluate(*content.condition, events, each, lookups).boolean()) outcomes_[each] |= std::uint64_t{1} << bit;
      is_mixed_ = is_mixed_ || outcomes_[each] != outcomes_.front();
    }
  }
  return (outcomes_[event] >> bit) % 2 == 1;
}

bool Occasion::meets(const Content& content) {
  was_read = true;
  const auto known = std::ranges::find(findings, content.fingerprint, &Finding::fingerprint);
  if (known != findings.end()) return known->has_held;
  if (lost != nullptr &&
      std::ranges::any_of(content.attributes, [&](const auto& name) { return lost->contains(name); })) {
    is_in_doubt = true;
    return false;
  }
  findings.push_back({content.fingerprint, shared != nullptr ? shared->holds(content, events, event)
                                                             : filter::holds(*content.condition, events, event)});
  return findings.back().has_held;
}

std::string_view Clause::objection_to(const Principal& who, const Lists& members) const {
  const auto has_it = [&](const std::string& name) {
    const auto list = members.find(name);
    return list != members.end() && list->second.contains(who.service);
  };
  if (!services.empty() && !services.contains(who.service)) return "services";
  if (not_services.contains(who.service)) return "not_services";
  if (!lists.empty() && std::ranges::none_of(lists, has_it)) return "lists";
  if (std::ranges::any_of(not_lists, has_it)) return "not_lists";
  if (!regions.empty() && !regions.contains(who.region)) return "regions";
  if (!not_regions.empty() && (who.region.empty() || not_regions.contains(who.region))) return "not_regions";
  return {};
}

Date Clause::due(Occasion& occasion) const {
  const Date date = std::max(occasion.arrived + delay, from.value_or(Date::min()));
  if (date >= until.value_or(never) || (hours && !contains(*hours, date))) return never;
  return !where || occasion.meets(*where) ? date : never;
}

std::string Clause::terms() const {
  std::vector<std::string> words;
  if (delay.count() > 0) words.push_back(fmt::format("after {:g} s", to_seconds(delay)));
  if (from) words.push_back("from " + format_date(*from));
  if (until) words.push_back("until " + format_date(*until));
  if (hours) words.push_back(fmt::format("from {:%R} to {:%R} UTC", hours->from, hours->until));
  if (where) words.push_back("where " + where->text);
  return words.empty() ? "always" : fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace streamhub::security
