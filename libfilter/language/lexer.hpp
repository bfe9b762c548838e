#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/result.hpp"
#include "libfilter/event/value.hpp"

namespace streamhub::filter {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    invalid,  ///< A character that starts no token.
    unclosed,
    symbol,  ///< An operator, a parenthesis, a comma or a point.
    keyword,
    name,
    quoted_name,
    text,
    number,
  };

  Kind kind = Kind::end;
  std::string_view source;  ///< As written, with any quotes.
  std::string_view word;    ///< A symbol, or a keyword in capitals. Otherwise empty.

  /// Whether this is an unquoted name that spells these capitals, in any case. For words that are not reserved.
  [[nodiscard]] bool spells(std::string_view capitals) const;

  /// A name or a text without its quotes.
  [[nodiscard]] std::string unquoted() const;

  /// A number's value. The sign is given here since 2^63 is an integer only when negative.
  [[nodiscard]] Result<Value> number(bool negative) const;
};

/// Takes the next token off the front of UTF-8 text.
Token take_token(std::string_view& rest);

}  // namespace streamhub::filter
