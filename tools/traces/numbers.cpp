#include "tools/traces/numbers.hpp"

#include <array>
#include <charconv>
#include <string>

#include "tools/traces/spelling.hpp"

namespace streamhub::tools {
namespace {

template <typename Number>
Value convert(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? Value(number) : Value();
}

/// A number as C writes it.
Value convert(std::string_view text, bool whole) {
  if (!whole) return convert<double>(text);
  return text.starts_with('-') ? convert<std::int64_t>(text) : convert<std::uint64_t>(text);
}

/// The usual cell, such as 1250 or 11.855, in one pass. Up to 15 digits are exact in a double, and so is the power of
/// ten, so their quotient is rounded correctly. Null for anything else.
Value parse_plain(std::string_view text, char decimal_mark) {
  constexpr std::size_t most_digits = 15;
  if (text.empty() || text.size() > most_digits) return {};
  std::int64_t digits = 0;
  std::int64_t scale = 0;  // stays 0 before the mark
  for (const char byte : text) {
    if (is_digit(byte)) {
      digits = (digits * 10) + (byte - '0');
      scale *= 10;
    } else if (byte == decimal_mark && scale == 0) {
      scale = 1;
    } else {
      return {};
    }
  }
  if (scale == 1 || (text.size() > 1 && text[0] == '0' && is_digit(text[1]))) return {};
  return scale == 0 ? Value(digits) : Value(static_cast<double>(digits) / static_cast<double>(scale));
}

bool is_exponent(std::string_view text) { return text.starts_with('e') || text.starts_with('E'); }

/// Moves the groups of three digits at the front of `text` to `digits`. False if a group has another size.
bool take_groups(std::string_view& text, DecimalMark mark, std::string& digits) {
  const std::array<std::string_view, 6> separators = {
      mark == DecimalMark::point ? "," : ".", " ", "\u00A0", "\u202F", "'", "’"};
  for (const std::string_view separator : separators) {
    if (!text.starts_with(separator)) continue;
    while (take(text, separator)) {
      const std::string_view group = take_digits(text);
      if (group.size() != 3) return false;
      digits += group;
    }
    break;
  }
  return true;
}

}  // namespace

Value parse_number(std::string_view text, DecimalMark mark) {
  const char decimal_mark = mark == DecimalMark::point ? '.' : ',';
  if (const Value plain = parse_plain(text, decimal_mark); !plain.is_null()) return plain;

  const bool has_plus = take(text, "+");
  std::string_view rest = text;
  if (!has_plus) take(rest, "-");
  const std::string_view leading = take_digits(rest);
  if (leading.size() > 1 && leading.starts_with('0')) return {};

  std::string respelt(text.data(), rest.data());
  const bool may_be_grouped = !leading.empty() && leading.size() <= 3 && leading != "0";
  if (may_be_grouped && !take_groups(rest, mark, respelt)) return {};
  if (rest.empty()) return convert(respelt, true);
  if (is_exponent(rest)) return convert(respelt.append(rest), false);
  if (!rest.starts_with(decimal_mark) || rest.size() == 1) return {};
  return convert(respelt.append(".").append(rest.substr(1)), false);
}

}  // namespace streamhub::tools
