#include "tools/policy/analysis_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "security/analysis.hpp"
#include "security/privileges.hpp"

namespace streamhub::tools {
namespace {

using security::Capabilities;

void add_parts(Event& line, const security::ChannelRules& channel, const Capabilities& can, const Labels& labels) {
  line.begin_object("parts");
  for (std::size_t index = 0; index < channel.parts.size(); ++index) {
    const Label& needed = channel.parts[index].label;
    const bool reads = can.subscribes && includes(labels.input.secrecy, needed.secrecy);
    const bool writes = can.publishes && includes(labels.output.integrity, needed.integrity);
    line.begin_object(channel.parts[index].name)
        .add("read", reads ? can.parts[index].read.in_words() : "never")
        .add("update", writes ? can.parts[index].update.in_words() : "never")
        .end();
  }
  line.end();
}

}  // namespace

std::string report_analysis(const security::Rules& rules, const std::string& service, const std::string& channel) {
  const security::Analysis analysis(rules);
  std::string lines;
  for (const auto& [key, can] : analysis.all()) {
    const auto& [its_channel, who] = key;
    if ((!service.empty() && service != who.service) || (!channel.empty() && channel != its_channel)) continue;
    Event line{{"channel", its_channel}, {"service", who.service}};
    if (!rules.regions.names().empty()) line.add("region", who.region.empty() ? Value() : Value(who.region));
    line.add("read", can->subscribes ? can->read.in_words() : "never");
    line.add("update", can->publishes ? can->update.in_words() : "never");
    if (!can->parts.empty())
      add_parts(line, rules.channel(its_channel), *can, security::first_labels(rules.service(who.service)));
    if (const NameSet& sources = rules.taint_of(who.service); !sources.empty()) {
      line.begin_array("passes_on");
      for (const std::string& source : sources) line.add(source);
      line.end();
    }
    line.begin_array("rests_on");
    for (const security::Premise& premise : can->premises)
      line.begin_object().add("list", premise.list).add("member", premise.is_member).end();
    lines += line.end().view().json() + "\n";
  }
  return lines;
}

std::string remarks_on(const security::Rules& rules) {
  std::map<std::string, NameTree> bearers;
  NameTree named;
  for (const auto& [name, service] : rules.services()) {
    for (const NameSet* channels : {&service.publish, &service.subscribe, &service.domains})
      named.insert(channels->begin(), channels->end());
    for (const std::string& source : rules.taint_of(name)) {
      if (service.publish.size() > service.publish.count(source) || !service.send.empty() || !service.domains.empty())
        bearers[source].insert(name);
    }
  }
  std::string lines;
  for (const auto& [source, services] : bearers) {
    lines += fmt::format("note: all that {} sends keeps the read rule of {}, until a declassify clause holds\n",
                         excerpt(fmt::format("{}", fmt::join(services, ", ")), 200), source);
  }
  for (const auto& [channel, its_rules] : rules.channels) {
    if (!named.contains(channel))
      lines += fmt::format("note: only patterns reach the channel {}, so check its spelling\n", channel);
  }
  return lines;
}

}  // namespace streamhub::tools
