#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace streamhub::tools {

/// How to read 01/02/2024. A date that starts with its year or names its month is the same in both.
enum class DateOrder : std::uint8_t { day_first, month_first };

struct Date {
  std::chrono::year_month_day day;
  std::string_view time;  ///< Empty, or a time of day as it was written, with the space or T before it.
};

/// Reads 2024-01-31, 2024/01/31, 31.01.2024, 1/31/2024, 31 Jan 2024, January 31, 2024 and the like, each with or
/// without a time of day. The year must have four digits.
std::optional<Date> parse_date(std::string_view text, DateOrder order);

/// Appends YYYY-MM-DD and the time.
void append_date(std::string& out, const Date& date);

/// Reads 9:30, 09:30:15.250, 9:30 PM and 09:30:15+01:00 as the time since midnight, in UTC if a zone is given.
std::optional<std::chrono::microseconds> parse_time_of_day(std::string_view text);

}  // namespace streamhub::tools
