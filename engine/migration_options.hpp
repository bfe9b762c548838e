#pragma once

#include <chrono>
#include <cstddef>

#include "common/text.hpp"
#include "common/time.hpp"

namespace streamhub::engine {

struct MigrationOptions {
  /// A move fails once the copy is this far behind,
  std::size_t backlog = 64 * mebibyte;
  /// or has taken in nothing for this long,
  Duration timeout = std::chrono::seconds(60);
  /// or the slice's state is to go in one piece and is larger than this.
  std::size_t largest_snapshot = 1000 * mebibyte;
};

}  // namespace streamhub::engine
