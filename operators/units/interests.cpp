#include "operators/units/interests.hpp"

#include <algorithm>

namespace streamhub::operators::units {
namespace {

/// Fuel does not count the time that matching takes, so a filter is kept small.
constexpr std::size_t largest_filter = 16 * kibibyte;

}  // namespace

View Interest::view(const Message& message, const security::Pass& pass) {
  View view = message.view(pass);
  if (!view.exists() || (view.sight.hidden == 0 && !outline.loosened)) return view;
  security::Projection* const shown = view.excerpt ? &view.excerpt->projection : nullptr;
  const auto is_hidden = [&](const std::string& name) { return view.hides(name); };
  if (!outline.loosened && std::ranges::none_of(outline.attributes, is_hidden)) return view;
  if (!parsed) parsed = filter::SingleFilter::parse(state.filter, Limits::widest()).value();
  const bool is_taken =
      shown == nullptr ? parsed->takes(message.events(), 0) : parsed->takes(shown->decoded(), shown->decode(0));
  return is_taken ? view : View();
}

Interests::Interests(const Limits& limits) : limits_(limits) {}

Result<> Interests::add(Interest::State state) {
  if (state.filter.size() > largest_filter)
    return bad_input("a unit's filter may have at most {}", format_bytes(largest_filter));
  auto outline = security::Outline::of(state.filter, limits_);
  if (!outline) return outline.error();
  if (outline->has_state) return bad_input("a unit keeps its own state, so its filters have no AVG or EVERY");
  std::unique_ptr<filter::Library>& library = libraries_[state.channel];
  if (!library) library = filter::make_library(filter::default_library, Limits::widest()).value();
  library->add(state.id, outline->loosened.value_or(state.filter)).value();
  const filter::SubscriptionId id = state.id;
  interests_[id] = std::make_unique<Interest>(Interest{{}, std::move(state), std::move(*outline)});
  return {};
}

void Interests::remove(filter::SubscriptionId id) {
  const auto library = libraries_.find(interests_.at(id)->state.channel);
  library->second->remove(id);
  if (library->second->size() == 0) libraries_.erase(library);
  interests_.erase(id);
}

Interest* Interests::find(filter::SubscriptionId id) {
  const auto found = interests_.find(id);
  return found == interests_.end() ? nullptr : found->second.get();
}

bool Interests::match(std::string_view channel, const EventBatch& events, filter::Matches& matches) const {
  const auto library = libraries_.find(channel);
  if (library == libraries_.end()) return false;
  matches.clear();
  library->second->match(events, matches);
  return true;
}

}  // namespace streamhub::operators::units
