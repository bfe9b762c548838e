#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/time.hpp"

namespace streamhub::tools {

/// "512B", "64KiB", "1.5 GiB", "10MB".
std::optional<std::uint64_t> parse_size(std::string_view text);

/// "250ms", "4s", "1.5m", "2h".
std::optional<Duration> parse_duration(std::string_view text);

}  // namespace streamhub::tools
