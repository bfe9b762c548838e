#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/result.hpp"

namespace streamhub::net {

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// "host:port", or "[::1]:port".
  static Result<Address> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
};

}  // namespace streamhub::net
