#pragma once

#include <optional>
#include <string>

#include "common/result.hpp"
#include "libfilter/event/event.hpp"

namespace streamhub::tools {

/// A stream of events that comes from files.
class EventSource {
 public:
  EventSource() = default;
  EventSource(const EventSource&) = delete;
  EventSource& operator=(const EventSource&) = delete;
  virtual ~EventSource() = default;

  /// The next event, valid until the next call, or nothing at the end. An error names its place and ends the stream.
  virtual Result<std::optional<EventView>> next() = 0;

  /// Where the latest event came from: "prices.csv:3".
  [[nodiscard]] virtual std::string place() const = 0;
};

}  // namespace streamhub::tools
