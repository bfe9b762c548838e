#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "common/time.hpp"
#include "libfilter/event/event.hpp"

namespace streamhub::tools::bench {

/// The times that an event carries at the front of its payload. Publishers and subscribers share a process, and so a
/// clock. An event that is not timed carries zeros.
struct Stamp {
  Time due;
  Time sent;

  static std::optional<Stamp> of(EventView event) {
    const std::string_view payload = event.payload();
    if (payload.size() < sizeof(Stamp)) return std::nullopt;
    Stamp stamp;
    std::memcpy(static_cast<void*>(&stamp), payload.data(), sizeof stamp);
    return stamp.sent == Time() ? std::nullopt : std::optional(stamp);
  }

  /// A stamped copy, made in `storage`, of an event whose payload has room.
  EventView onto(EventView event, std::string& storage) const {
    storage = event.bytes();
    std::memcpy(storage.data() + (event.payload().data() - event.bytes().data()), this, sizeof(Stamp));
    return EventView(storage);
  }
};

}  // namespace streamhub::tools::bench
