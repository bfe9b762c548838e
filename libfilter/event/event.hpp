#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "libfilter/event/value.hpp"
#include "libfilter/limits.hpp"

namespace streamhub {

/// An encoded event that somebody else owns: named attributes, and an opaque payload that filters never see.
class EventView {
 public:
  /// Validates bytes that came from outside the process.
  static Result<EventView> parse(std::string_view bytes, const Limits& limits = {});

  /// Takes bytes as they are. Reading a malformed event is safe, but its attributes end early.
  explicit EventView(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::string_view payload() const;

  /// The attributes, as one object.
  [[nodiscard]] Value attributes() const;
  Value operator[](std::string_view name) const { return attributes()[name]; }

  /// The attributes as compact JSON.
  [[nodiscard]] std::string json() const;

 private:
  std::string_view bytes_;
};

/// An event that owns its bytes. It is built attribute by attribute:
///
///     Event tick{{"symbol", "SAP"}, {"price", 90.5}};
///     tick.begin_object("quote").add("bid", 90.4).end();
class Event {
 public:
  Event() { clear(); }
  Event(std::initializer_list<Member> attributes);
  explicit Event(EventView view) : bytes_(view.bytes()) {}

  /// Parses a JSON object. JsonParser does the same without allocating each time.
  static Result<Event> from_json(std::string_view json, const Limits& limits = {});

  /// Adds an attribute, or a member of the open object.
  Event& add(std::string_view name, const Value& value);
  Event& begin_object(std::string_view name);
  Event& begin_array(std::string_view name);

  /// Adds an element to the open array.
  Event& add(const Value& value);
  Event& begin_object();
  Event& begin_array();

  /// Closes the innermost object or array.
  Event& end();

  Event& set_payload(std::string_view payload);

  /// Empties the event and keeps its memory.
  void clear();

  /// Valid until the event next changes. Every object and array must be closed.
  [[nodiscard]] EventView view() const;
  operator EventView() const { return view(); }

 private:
  std::string bytes_;
  std::vector<std::size_t> open_;  // where the contents of each open object or array start
};

}  // namespace streamhub
