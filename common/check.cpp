#include "common/check.hpp"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace streamhub {

void abort_with(std::string_view message, const char* file, int line) {
  fmt::print(stderr, "streamhub: internal error at {}:{}: {}\n", file, line, message);
  std::abort();
}

}  // namespace streamhub
