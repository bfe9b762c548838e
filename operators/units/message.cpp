#include "operators/units/message.hpp"

#include <bit>
#include <tuple>

namespace streamhub::operators::units {

Result<MessagePtr> Message::make(Contents contents, const Limits& limits) {
  auto message = std::make_shared<Message>(std::move(contents));
  STREAMHUB_TRY(message->events_.add(message->contents_.bytes, limits));
  return {std::move(message)};
}

const security::Provenance& Message::provenance() const {
  static const security::Provenance anonymous;
  return contents_.provenance ? *contents_.provenance : anonymous;
}

View Message::view(const security::Pass& pass) const {
  if (!contents_.provenance && !pass.is_identified()) return {{contents_.arrived}, contents_.bytes};
  security::Occasion occasion{events_, 0, contents_.arrived, {}, &contents_.lost};
  const security::Sight sight = pass.look(provenance(), occasion);
  if (sight.due == security::never) return {};
  if (sight.hidden == 0) return {sight, contents_.bytes};
  security::Projection& shown = projection(pass, sight.hidden);
  return {sight, shown.of(0), &shown};
}

security::Projection& Message::projection(const security::Pass& pass, std::uint64_t hidden) const {
  // The channel's own parts change with the rules.
  const bool is_by_publisher = hidden % (std::uint64_t{1} << security::most_parts) == 0;
  for (auto& [parts, known] : projections_) {
    if (is_by_publisher && parts == hidden) return known;
  }
  NameSet names = pass.attributes_in(hidden, provenance());
  for (auto& [parts, known] : projections_) {
    if (known.hidden() == names) return known;
  }
  return projections_
      .emplace_back(std::piecewise_construct, std::tuple(hidden), std::forward_as_tuple(events_, std::move(names)))
      .second;
}

std::uint32_t Message::parts_with(std::string_view attribute) const {
  std::uint32_t found = 0;
  for (std::uint32_t bit = 1; const Part& part : provenance().parts) {
    if (part.attributes.contains(attribute)) found |= bit;
    bit <<= 1U;
  }
  return found;
}

Label Message::label_of(std::uint32_t parts) const {
  Label label = provenance().label;
  for (; parts != 0; parts &= parts - 1) {
    const Label& further = provenance().parts[std::countr_zero(parts)].label;
    unite(label.secrecy, further.secrecy);
    intersect(label.integrity, further.integrity);
  }
  return label;
}

}  // namespace streamhub::operators::units
