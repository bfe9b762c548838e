#include "libfilter/normal_form/event_keys.hpp"

#include <algorithm>

namespace streamhub::filter {

void EventKeys::begin_batch(const Vocabulary& vocabulary, const EventBatch& events) {
  vocabulary_ = &vocabulary;
  events_ = &events;
  attributes_.clear();
  for (const std::string_view name : events.names()) attributes_.push_back(vocabulary.find(name));
}

void EventKeys::load(const EventKeys& leader, std::size_t event) {
  const Vocabulary& vocabulary = *leader.vocabulary_;
  clear(vocabulary.attribute_capacity());
  for (const EventBatch::Field& field : leader.events_->fields(event)) {
    if (const auto attribute = leader.attributes_[field.name]) add(*attribute, field.value);
  }
  // Objects are opened only now that it is known which of two with one name counts. The list grows on the way.
  for (std::size_t next = 0; next < present_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const auto [attribute, value] = present_[next];
    shades_[attribute] = keys::shade_of(key(attribute, Aspect::value) = vocabulary.key_of(value));
    if (value.is_text()) key(attribute, Aspect::text_order) = keys::of_text_order(value.text());
    if (!value.is_object() || !vocabulary.has_nested_attributes()) continue;
    for (const Member& member : value.members()) {
      if (const auto inner = vocabulary.find(member.name, attribute)) add(*inner, member.value);
    }
  }
}

void EventKeys::clear(std::size_t attributes) {
  for (const Present& old : present_) {
    key(old.attribute, Aspect::value) = key(old.attribute, Aspect::text_order) = keys::absent;
    shades_[old.attribute] = keys::shade_of(keys::absent);
    places_[old.attribute] = 0;
  }
  present_.clear();
  if (attributes < shades_.size()) return;
  shades_.resize(attributes + 1);  // an empty hint names attribute 0, even if there is none
  places_.resize(shades_.size());
  keys_.resize(2 * shades_.size(), keys::absent);
}

inline void EventKeys::add(AttributeId attribute, const Value& value) {
  std::uint32_t& place = places_[attribute];
  if (place == 0) {
    present_.push_back({attribute, value});
    place = static_cast<std::uint32_t>(present_.size());
  } else {
    present_[place - 1].value = value;
  }
}

}  // namespace streamhub::filter
