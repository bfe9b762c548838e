#pragma once

#include <string_view>

namespace streamhub {

/// Reports a broken invariant and aborts, in release builds too. Never for anything that a peer or a user controls.
[[noreturn]] void abort_with(std::string_view message, const char* file = __builtin_FILE(),
                             int line = __builtin_LINE());

inline void check(bool holds, std::string_view invariant, const char* file = __builtin_FILE(),
                  int line = __builtin_LINE()) {
  if (!holds) abort_with(invariant, file, line);
}

}  // namespace streamhub
