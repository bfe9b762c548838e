#include "security/explanation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "security/privileges.hpp"
#include "security/projection.hpp"

namespace streamhub::security {
namespace {

std::string lacking(const NameSet& needed, const NameSet& held) {
  std::vector<std::string> missing;
  std::ranges::set_difference(needed, held, std::back_inserter(missing));
  return fmt::format("{}", fmt::join(missing, ", "));
}

class Reasoner {
 public:
  Reasoner(const Rules& rules, const Question& question, const EventBatch& events)
      : rules_(rules),
        question_(question),
        events_(events),
        labels_(first_labels(rules.service(question.reader.service))) {}

  std::vector<std::string> reasons(const Provenance& provenance) && {
    const ChannelRules& channel = rules_.channel(question_.channel);
    grant();
    rule(fmt::format("channels.{}.read", question_.channel), channel.policy.read, question_.reader);
    publisher(provenance);
    if (question_.publisher.empty()) other_sources();
    for (const PartRules& part : channel.parts) {
      const std::string key = fmt::format("channels.{}.parts.{}", question_.channel, part.name);
      if (const std::string missing = lacking(part.label.secrecy, labels_.input.secrecy); !missing.empty()) {
        say("{}: it lacks the secrecy {}, so {} is hidden", key, missing, fmt::join(part.attributes, ", "));
      } else {
        say("{}: its labels let it read {}", key, fmt::join(part.attributes, ", "));
        rule(key + ".read", part.policy.read, question_.reader);
      }
    }
    return std::move(lines_);
  }

 private:
  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    lines_.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void grant() {
    if (const std::string_view owner = rules_.owner_of(question_.channel); !owner.empty()) {
      say("services.{}.domains: only {} receives on {}", owner, owner, question_.channel);
      return;
    }
    const bool is_granted = Monitor(rules_, question_.reader).is_granted_subscribing(question_.channel);
    say("services.{}.subscribe: {} is {}granted", question_.reader.service, question_.channel,
        is_granted ? "" : "not ");
  }

  void publisher(const Provenance& provenance) {
    if (question_.publisher.empty() && !labels_.input.integrity.empty())
      say("services.{}.trust: the publisher must vouch with {}", question_.reader.service,
          fmt::join(labels_.input.integrity, ", "));
    if (const std::string missing = lacking(labels_.input.integrity, provenance.label.integrity); !missing.empty())
      say("services.{}.trust: {} does not vouch with {}", question_.reader.service, question_.publisher, missing);
    if (const std::string missing = lacking(provenance.label.secrecy, labels_.input.secrecy); !missing.empty())
      say("services.{}.confined: all that it publishes has the secrecy {}", question_.publisher, missing);
    for (const std::string& source : provenance.author.sources) {
      Occasion occasion{events_, 0, question_.date};
      const Date due = Monitor(rules_, question_.reader)
                           .due_for_derived(*rules_.sources().at(source).read, question_.publisher, occasion);
      const std::string_view when = due == never ? "never" : "later";
      say("{} may have derived it from {}, whose read rule lets {} have such data {}", question_.publisher, source,
          question_.reader.service, due == question_.date ? "at once" : when);
      if (due == question_.date) continue;
      rule(source + ", declassify", rules_.sources().at(source).declassify, provenance.author.principal);
    }
  }

  void other_sources() {
    NameTree publishers;
    for (const auto& [name, service] : rules_.services()) {
      const NameSet& sources = rules_.taint_of(name);
      if (sources.size() > sources.count(question_.channel) &&
          Monitor(rules_, {name, {}}).is_granted_publishing(question_.channel))
        publishers.insert(name);
    }
    if (!publishers.empty())
      say("from {} it may be derived data, under further rules; ask with --publisher", fmt::join(publishers, ", "));
  }

  void rule(const std::string& key, const std::optional<Rule>& clauses, const Principal& who) {
    if (!clauses) return;
    if (clauses->empty()) say("{}: it has no clause, so it never holds", key);
    for (std::size_t index = 0; index < clauses->size(); ++index)
      say("{}, clause {}: {}", key, index + 1, verdict((*clauses)[index], who));
  }

  [[nodiscard]] std::string verdict(const Clause& clause, const Principal& who) const {
    const std::string_view objection = clause.objection_to(who, rules_.lists);
    if (objection.ends_with("regions"))
      return fmt::format("fails on {}, since {} is in {}", objection, who.service,
                         who.region.empty() ? "no region" : who.region);
    if (objection == "lists")
      return fmt::format("fails, since {} is not on {}", who.service, fmt::join(clause.lists, " or "));
    if (objection == "not_lists")
      return fmt::format("fails, since {} is on {}", who.service, fmt::join(clause.not_lists, " or "));
    if (!objection.empty()) return fmt::format("fails on {}, for {}", objection, who.service);
    Occasion occasion{events_, 0, question_.date};
    if (!question_.event || clause.due(occasion) != never) return "holds " + clause.terms();
    return fmt::format("fails for this {}; it holds {}", occasion.was_read ? "event" : "time", clause.terms());
  }

  const Rules& rules_;
  const Question& question_;
  const EventBatch& events_;
  Labels labels_;
  std::vector<std::string> lines_;
};

}  // namespace

Result<Explanation> explain(const std::shared_ptr<const Rules>& rules, const Question& question) {
  for (const std::string& name : {question.reader.service, question.publisher}) {
    if (!rules->services().contains(name) && !name.empty()) return bad_input("there is no service {}", excerpt(name));
  }
  const std::string& region = question.reader.region;
  if (!region.empty() && !rules->regions.names().contains(region))
    return bad_input("there is no region {}", excerpt(region));
  EventBatch events;
  if (question.event) STREAMHUB_TRY(events.add(question.event->view().bytes(), Limits::widest()));

  const auto edition = std::make_shared<Edition>(Edition{rules, Notary(Notary::new_secret())});
  Account account({});
  const Pass reader(edition, {.service = question.reader.service, .channel = question.channel}, region, account);
  Provenance provenance{.label = {.integrity = reader.labels().input.integrity}};
  if (!question.publisher.empty()) {
    const Pass publisher(edition, {.service = question.publisher, .channel = question.channel}, {}, account);
    if (!Monitor(*rules, {question.publisher, {}}).is_granted_publishing(question.channel))
      return bad_input("the service {} has no grant to publish on {}", excerpt(question.publisher),
                       excerpt(question.channel));
    provenance = {{{question.publisher, {}}, {}, rules->taint_of(question.publisher)}, publisher.labels().output};
    provenance.author.sources.erase(question.channel);
  }
  Explanation explanation{reader.subscribes(), Reasoner(*rules, question, events).reasons(provenance)};
  if (!question.event) return explanation;

  Occasion occasion{events, 0, question.date};
  const Sight sight = reader.look(provenance, occasion);
  Projection projection(events, reader.attributes_in(sight.hidden, provenance));
  const std::string_view shown = sight.hidden == 0 ? events.event(0).bytes() : projection.of(0);
  if (sight.due == never || shown.empty()) return explanation;
  explanation.shown = Event(EventView(shown));
  explanation.due = sight.due;
  return explanation;
}

}  // namespace streamhub::security
