#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "operators/units/message.hpp"

namespace streamhub::operators::units {

using SharedLabel = std::shared_ptr<const Label>;

/// An event that a unit is making, or what it adds to one that it has received.
struct Draft {
  struct Attribute {
    std::string name;
    std::string value;  ///< Encoded.
    SharedLabel label;  ///< Without one, it has the event's.
    std::vector<Privilege> privileges;
  };

  /// DEFCON's cloneEvent. What the channel's own rules hide or protect is never carried along unread.
  static Draft clone_of(const Message& message, const View& view, const security::Pass& pass, const Label* label);

  /// In place of any other of that name.
  void add(Attribute attribute);
  Attribute* find(std::string_view name);
  bool remove(std::string_view name);

  /// As far as the unit may know.
  [[nodiscard]] std::size_t size_bytes() const;
  [[nodiscard]] bool is_empty() const { return attributes.empty() && unread.empty() && payload.empty(); }

  /// Without those that are unread.
  [[nodiscard]] std::string encode() const;

  /// Asks the pass for all that it takes to publish. No refusal depends on an attribute that is unread.
  [[nodiscard]] Result<MessagePtr> seal(const security::Pass& pass, const Limits& limits, security::Date now) const;

  /// The event, with each attribute as an addition.
  [[nodiscard]] Result<MessagePtr> amend(const Message& message, const security::Pass& pass, const Limits& limits,
                                         security::Date now) const;

  std::string channel;
  std::vector<Attribute> attributes;
  std::vector<Attribute> unread;  ///< Of a clone.
  std::string payload;
  NameSet secrecy;
  NameSet sender_secrecy;
  std::optional<Error> mistake;  ///< The first. Such an event is not published, since it might lack a label.
};

Value value_of(const Draft::Attribute& attribute);

}  // namespace streamhub::operators::units
