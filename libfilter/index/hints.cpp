#include "libfilter/index/hints.hpp"

#include <bit>
#include <limits>
#include <utility>

namespace streamhub::filter::index {
namespace {

/// An attribute without a column is a rare one, so it matters most whether events that lack it pass.
int looseness(keys::Shades shades) {
  return std::popcount(shades) + ((shades & keys::absent_shades) != 0 ? std::numeric_limits<keys::Shades>::digits : 0);
}

keys::Shades shades_of(Row clause) {
  if (aspect_of(clause.front().feature) != Aspect::value) {
    return clause.front().first == keys::absent ? keys::all_shades : keys::all_shades ^ keys::absent_shades;
  }
  keys::Shades shades = 0;
  for (const Test& range : clause) shades |= keys::shades_of({range.first, range.last});
  return shades;
}

}  // namespace

void Hints::offer(Row clause) {
  const AttributeId attribute = attribute_of(clause.front().feature);
  if (!std::in_range<std::uint16_t>(attribute)) return;
  Hint hint{static_cast<std::uint16_t>(attribute), shades_of(clause)};
  for (Hint& kept : hints_) {
    if (looseness(hint.shades) < looseness(kept.shades)) std::swap(hint, kept);
  }
}

}  // namespace streamhub::filter::index
