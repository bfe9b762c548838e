#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/result.hpp"
#include "libfilter/event/marking.hpp"
#include "libfilter/limits.hpp"

namespace streamhub::security {

/// What the index needs to know of a filter whose subscriber may not read all of each event.
///
/// Hiding an attribute makes it unknown, and that can never turn a comparison true. So a filter that holds for a view
/// of an event holds for the whole, and the index can match whole events, once for all views. Only IS NULL, AVG and
/// EVERY break this. They are left out of what the index gets, and tested on the view afterwards.
struct Outline {
  /// Refuses what a library would.
  static Result<Outline> of(std::string_view filter, const Limits& limits);

  /// It holds for an event whenever the filter's gate holds for any view of it. Nothing if the filter itself does.
  std::optional<std::string> loosened;
  NameTree attributes;  ///< The top-level ones that it names.
  bool has_state = false;
  NameTree needed;  ///< Some of those, without any of which its gate cannot hold.
};

}  // namespace streamhub::security
