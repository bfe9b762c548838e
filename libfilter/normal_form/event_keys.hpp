#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "libfilter/event/event_batch.hpp"
#include "libfilter/normal_form/vocabulary.hpp"

namespace streamhub::filter {

/// One event at a time, as clauses see it. Moving to the next costs as much as the event has attributes, however
/// many the vocabulary knows.
class EventKeys {
 public:
  struct Present {
    AttributeId attribute = 0;
    Value value;
  };

  /// Both must stay as they are while events of this batch are loaded.
  void begin_batch(const Vocabulary& vocabulary, const EventBatch& events);
  void load(std::size_t event) { load(*this, event); }

  /// Loads an event of the batch that `leader` has begun.
  void load(const EventKeys& leader, std::size_t event);

  /// For the features that have one key.
  Key operator[](Feature feature) const {
    return keys_[(static_cast<std::size_t>(aspect_of(feature)) * shades_.size()) + attribute_of(feature)];
  }

  [[nodiscard]] keys::Shade shade(AttributeId attribute) const { return shades_[attribute]; }

  /// The attributes of the vocabulary that the event has, each once.
  [[nodiscard]] std::span<const Present> present() const { return present_; }

 private:
  void add(AttributeId attribute, const Value& value);
  void clear(std::size_t attributes);
  Key& key(AttributeId attribute, Aspect aspect) {
    return keys_[(static_cast<std::size_t>(aspect) * shades_.size()) + attribute];
  }

  const Vocabulary* vocabulary_ = nullptr;
  const EventBatch* events_ = nullptr;
  std::vector<std::optional<AttributeId>> attributes_;  // by the batch's name numbers
  std::vector<Key> keys_;  // by aspect and then attribute, so that the values share few cache lines
  std::vector<keys::Shade> shades_;
  std::vector<std::uint32_t> places_;  // of each attribute in `present_`, from 1
  std::vector<Present> present_;
};

}  // namespace streamhub::filter
