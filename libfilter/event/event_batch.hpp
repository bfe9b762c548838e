#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "common/result.hpp"
#include "libfilter/event/event.hpp"

namespace streamhub {

/// Events that were validated and decoded once, for any number of libraries to read, from any number of threads.
///
/// Each distinct attribute name gets a number within the batch, so a library looks a name up once per batch rather
/// than once per event. The batch points into the events' bytes, which must outlive it.
class EventBatch {
 public:
  struct Field {
    Value value;
    std::uint32_t name = 0;  ///< A position in names().
  };

  /// Validates and decodes one more event. A refused event is left out, and the batch stays usable.
  Result<> add(std::string_view bytes, const Limits& limits = {});

  /// Makes room for events like those added so far.
  void reserve(std::size_t events);

  [[nodiscard]] std::size_t size() const { return events_.size(); }
  [[nodiscard]] EventView event(std::size_t index) const { return events_[index]; }
  [[nodiscard]] std::span<const std::string_view> names() const { return names_; }

  /// An event's top-level attributes. Of fields that share a name, the last counts.
  [[nodiscard]] std::span<const Field> fields(std::size_t index) const {
    return std::span(fields_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  /// A top-level attribute of an event, or null.
  [[nodiscard]] Value find(std::size_t index, std::string_view name) const;

  /// The memory that the batch holds or points into.
  [[nodiscard]] std::size_t size_bytes() const { return event_bytes_ + (fields_.size() * sizeof(Field)); }

 private:
  Result<> add_fields(std::string_view members, const Limits& limits);

  /// One beyond the last if it has none.
  [[nodiscard]] std::uint32_t number_of(std::string_view name) const;
  void add_name(std::string_view name);

  std::vector<EventView> events_;
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Field> fields_;
  std::vector<std::string_view> names_;
  boost::unordered_flat_map<std::string_view, std::uint32_t, std::hash<std::string_view>> numbers_;
  std::size_t event_bytes_ = 0;
};

}  // namespace streamhub
