#include "operators/units/message.hpp"

#include <bit>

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
  std::shared_ptr<Excerpt> shown = excerpt_without(sight.hidden, pass);
  return {sight, shown->projection.of(0), std::move(shown)};
}

/// The channel's own parts change with the rules.
std::shared_ptr<Excerpt> Message::excerpt_without(std::uint64_t hidden, const security::Pass& pass) const {
  constexpr std::size_t most_excerpts = 8;
  for (const Known& known : excerpts_) {
    if (known.hidden == hidden && known.rules.lock() == pass.edition().rules) return known.excerpt;
  }
  if (excerpts_.size() == most_excerpts) excerpts_.erase(excerpts_.begin());
  excerpts_.push_back(
      {hidden, pass.edition().rules, std::make_shared<Excerpt>(events_, pass.attributes_in(hidden, provenance()))});
  return excerpts_.back().excerpt;
}

MessagePtr Message::stripped_to(const View& view) const {
  if (!view.excerpt->stripped) {
    Contents left{channel(), std::string(view.bytes), contents_.provenance, contents_.arrived, contents_.lost};
    unite(left.lost, view.excerpt->projection.hidden());
    view.excerpt->stripped = make(std::move(left)).value();
  }
  return view.excerpt->stripped;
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
