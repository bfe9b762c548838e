#include "tools/cli/marking_flags.hpp"

#include <sstream>

#include "security/projection.hpp"

namespace streamhub::tools {
namespace {

NameSet split(const std::string& list) {
  NameTree names;
  std::istringstream words(list);
  for (std::string name; std::getline(words, name, ',');) names.insert(name);
  return flattened(names);
}

}  // namespace

void MarkingFlags::add_address_to(std::vector<Flag>& flags) {
  flags.push_back({"--to", &to_.service, "Refuse unless the channel is a domain of this service", "SERVICE"});
  flags.push_back({"--to-process", &to_.process, "Send to this one of its processes, rather than to all", "NAME"});
}

void MarkingFlags::add_labels_to(std::vector<Flag>& flags) {
  flags.push_back({"--secrecy", &secrecy_, "A tag that readers need for the whole event", "TAG"});
  flags.push_back({"--part", &parts_, "Attributes, and the tags that readers need for them", "ATTRIBUTE,…=TAG,…"});
}

Result<Marking> MarkingFlags::marking() const {
  Marking marking{.secrecy = {secrecy_.begin(), secrecy_.end()}, .to = to_};
  for (const std::string& written : parts_) {
    const std::size_t sign = written.rfind('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == written.size())
      return bad_input("--part: expected attributes and tags, as in trader,account=traders, found {}",
                       excerpt(written));
    const std::string name = written.substr(0, sign);
    const Part& part = marking.parts.emplace_back(Part{name, split(name), {split(written.substr(sign + 1))}});
    for (const std::string& attribute : part.attributes) {
      if (const Result<> whole = security::check_part_attribute(attribute); !whole) return whole.error().at("--part");
    }
  }
  return marking;
}

}  // namespace streamhub::tools
