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
  keys_.resize(std::max(keys_.size(), vocabulary.attribute_capacity() * aspects), keys::absent);
  for (const Present& old : present_) {
    key(old.attribute, Aspect::value) = key(old.attribute, Aspect::text_order) = keys::absent;
    key(old.attribute, Aspect::element) = 0;
  }
  present_.clear();
  signature_ = 0;

  for (const EventBatch::Field& field : leader.events_->fields(event)) {
    if (const auto attribute = leader.attributes_[field.name]) add(*attribute, field.value);
  }
  // Objects are opened only now that it is known which of two with one name counts. The list grows on the way.
  for (std::size_t next = 0; next < present_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const auto [attribute, value] = present_[next];
    signature_ |= signature_of(attribute);
    key(attribute, Aspect::value) = vocabulary.key_of(value);
    if (value.is_text()) key(attribute, Aspect::text_order) = keys::of_text_order(value.text());
    if (!value.is_object() || !vocabulary.has_nested_attributes()) continue;
    for (const Member& member : value.members()) {
      if (const auto inner = vocabulary.find(member.name, attribute)) add(*inner, member.value);
    }
  }
}

void EventKeys::add(AttributeId attribute, const Value& value) {
  // An aspect with many keys has no use for its slot, which so can hold the attribute's place in the list, from 1.
  Key& place = key(attribute, Aspect::element);
  if (place == 0) {
    present_.push_back({attribute, value});
    place = present_.size();
  } else {
    present_[place - 1].value = value;
  }
}

}  // namespace streamhub::filter
