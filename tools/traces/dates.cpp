#include "tools/traces/dates.hpp"

#include <array>

#include "tools/traces/spelling.hpp"

namespace streamhub::tools {
namespace {

using std::chrono::hours;
using std::chrono::microseconds;
using std::chrono::minutes;

constexpr unsigned to_unsigned(std::string_view digits) {
  unsigned number = 0;
  for (const char digit : digits) number = (number * 10) + static_cast<unsigned>(digit - '0');
  return number;
}

/// One of the three parts of a date.
struct Part {
  enum class Kind : std::uint8_t { invalid, day_or_month, month_name, year };

  Kind kind = Kind::invalid;
  unsigned number = 0;
};

Part month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> names = {"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};
  for (unsigned index = 0; index < names.size() && word.size() >= 3; ++index) {
    if (equal_ignoring_case(word, names[index].substr(0, word.size()))) return {Part::Kind::month_name, index + 1};
  }
  return {};
}

Part take_part(std::string_view& text) {
  const std::string_view digits = take_digits(text);
  switch (digits.size()) {
    case 0: return month_named(take_while(text, is_letter));
    case 1:
    case 2: return {Part::Kind::day_or_month, to_unsigned(digits)};
    case 4: return {Part::Kind::year, to_unsigned(digits)};
    default: return {};
  }
}

std::string_view take_punctuation(std::string_view& text) {
  return take_while(text,
                    [](char byte) { return byte == '-' || byte == '/' || byte == '.' || byte == ',' || byte == ' '; });
}

std::optional<std::chrono::year_month_day> take_day(std::string_view& text, DateOrder order) {
  using enum Part::Kind;
  const Part first = take_part(text);
  const std::string_view before = take_punctuation(text);
  const Part second = take_part(text);
  const std::string_view after = take_punctuation(text);
  const Part third = take_part(text);

  const bool named = first.kind == month_name || second.kind == month_name;
  const bool punctuated = named || (before == after && (before == "-" || before == "/" || before == "."));
  const bool day_first = second.kind == month_name || (!named && order == DateOrder::day_first);
  const auto year_last = day_first ? std::array{third, second, first} : std::array{third, first, second};
  const auto [years, months, days] = first.kind == year ? std::array{first, second, third} : year_last;
  const bool has_month = months.kind == day_or_month || months.kind == month_name;
  if (!punctuated || years.kind != year || !has_month || days.kind != day_or_month) return std::nullopt;

  const auto date = std::chrono::year(static_cast<int>(years.number)) / std::chrono::month(months.number) /
                    std::chrono::day(days.number);
  return date.ok() ? std::optional(date) : std::nullopt;
}

std::optional<unsigned> take_below(std::string_view& text, unsigned limit) {
  std::string_view front = text.substr(0, 2);
  const std::string_view digits = take_digits(front);
  text.remove_prefix(digits.size());
  return digits.size() == 2 && to_unsigned(digits) < limit ? std::optional(to_unsigned(digits)) : std::nullopt;
}

std::optional<microseconds> take_seconds(std::string_view& text) {
  constexpr unsigned with_leap_second = 61;
  if (!take(text, ":")) return microseconds::zero();
  const auto seconds = take_below(text, with_leap_second);
  if (!seconds) return std::nullopt;
  microseconds time = std::chrono::seconds(*seconds);
  if (take(text, ".") || take(text, ",")) {
    microseconds unit = std::chrono::seconds(1);
    for (const char digit : take_digits(text)) time += (unit /= 10) * (digit - '0');
  }
  return time;
}

/// How far the zone is ahead of UTC.
std::optional<minutes> parse_zone(std::string_view text) {
  if (take(text, "Z") || take(text, "UTC") || take(text, "GMT")) text = trim(text);
  if (text.empty()) return minutes::zero();
  const bool behind = take(text, "-");
  if (!behind && !take(text, "+")) return std::nullopt;
  const auto hour = take_below(text, 24);
  take(text, ":");
  const auto minute = text.empty() ? 0 : take_below(text, 60);
  if (!hour || !minute || !text.empty()) return std::nullopt;
  return (hours(*hour) + minutes(*minute)) * (behind ? -1 : 1);
}

void append_digits(std::string& out, unsigned number, unsigned highest_place) {
  for (unsigned place = highest_place; place > 0; place /= 10) out += static_cast<char>('0' + (number / place % 10));
}

}  // namespace

std::optional<Date> parse_date(std::string_view text, DateOrder order) {
  const auto day = take_day(text, order);
  if (!day) return std::nullopt;
  const bool has_time = (text.starts_with(' ') || text.starts_with('T')) && parse_time_of_day(text.substr(1));
  return text.empty() || has_time ? std::optional(Date{*day, text}) : std::nullopt;
}

void append_date(std::string& out, const Date& date) {
  append_digits(out, static_cast<unsigned>(int{date.day.year()}), 1000);
  append_digits(out += '-', unsigned{date.day.month()}, 10);
  append_digits(out += '-', unsigned{date.day.day()}, 10);
  out += date.time;
}

std::optional<microseconds> parse_time_of_day(std::string_view text) {
  const std::string_view hour_digits = take_digits(text);
  if (hour_digits.empty() || hour_digits.size() > 2 || !take(text, ":")) return std::nullopt;
  unsigned hour = to_unsigned(hour_digits);
  const auto minute = take_below(text, 60);
  const auto seconds = take_seconds(text);
  if (hour > 24 || !minute || !seconds) return std::nullopt;

  text = trim(text);
  if (take(text, "AM") || take(text, "am")) {
    hour %= 12;
  } else if (take(text, "PM") || take(text, "pm")) {
    hour = (hour % 12) + 12;
  }
  const auto zone = parse_zone(trim(text));
  if (!zone) return std::nullopt;
  return hours(hour) + minutes(*minute) + *seconds - *zone;
}

}  // namespace streamhub::tools
