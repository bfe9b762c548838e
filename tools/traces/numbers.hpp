#pragma once

#include <cstdint>
#include <string_view>

#include "libfilter/event/value.hpp"

namespace streamhub::tools {

enum class DecimalMark : std::uint8_t { point, comma };

/// The number that a cell spells, or null. Thousands may be grouped by the other mark, a space or an apostrophe.
/// Digits that a number would not give back are no number: 007, and an integer beyond 64 bits.
Value parse_number(std::string_view text, DecimalMark mark);

}  // namespace streamhub::tools
