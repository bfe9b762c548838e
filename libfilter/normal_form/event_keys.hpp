#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "libfilter/event/event_batch.hpp"
#include "libfilter/normal_form/vocabulary.hpp"

namespace streamhub::filter {

/// A set of attributes folded into one word. It tells most events that lack an attribute from those that have all.
using Signature = std::uint64_t;

constexpr Signature signature_of(AttributeId attribute) { return Signature{1} << (attribute % 64); }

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
  Key operator[](Feature feature) const { return keys_[static_cast<std::size_t>(feature)]; }

  /// The attributes of the vocabulary that the event has, each once.
  [[nodiscard]] std::span<const Present> present() const { return present_; }
  [[nodiscard]] Signature signature() const { return signature_; }

 private:
  void add(AttributeId attribute, const Value& value);
  Key& key(AttributeId attribute, Aspect aspect) {
    return keys_[static_cast<std::size_t>(feature_of(attribute, aspect))];
  }

  const Vocabulary* vocabulary_ = nullptr;
  const EventBatch* events_ = nullptr;
  std::vector<std::optional<AttributeId>> attributes_;  // by the batch's name numbers
  std::vector<Key> keys_;
  std::vector<Present> present_;
  Signature signature_ = 0;
};

}  // namespace streamhub::filter
