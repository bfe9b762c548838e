#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "libfilter/event/value.hpp"
#include "tools/traces/csv_row.hpp"

namespace streamhub::tools {

/// A set of ways in which a cell can be read other than as text. "1.234" has both `point` and `comma`, "1.5" only
/// `point`, and "SAP" none.
using Readings = unsigned;

namespace reading {
constexpr Readings point = 1U;
constexpr Readings comma = 2U;
constexpr Readings day_first = 4U;
constexpr Readings month_first = 8U;
constexpr Readings number = point | comma;
constexpr Readings date = day_first | month_first;
}  // namespace reading

/// The type of one CSV column: the readings that all its cells so far have in common.
///
/// A column is open until a sample of its cells has been observed and it is fixed as numbers, dates or text. After
/// that its readings can still narrow, as when whole numbers are followed by "1,5", but its type never changes.
class Column {
 public:
  enum class Outcome : std::uint8_t {
    read,
    undecided,  ///< The column is open, or its readings disagree about this cell.
    misfit,     ///< The cell is not of the column's type.
  };

  /// `bare_point_is_decimal`: outside quotes, 1.234 is never a thousand and more.
  Column(std::string name, bool bare_point_is_decimal)
      : name_(std::move(name)), bare_point_is_decimal_(bare_point_is_decimal) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_fixed() const { return fixed_; }
  [[nodiscard]] Readings readings() const { return readings_; }

  void observe(const Cell& cell, std::string_view file, std::uint64_t line);

  /// Ends a sample. Returns a remark if the type that it gave the column is likely to surprise.
  std::optional<std::string> fix();

  /// Fixes the column whatever its cells say.
  void impose(Readings readings);

  /// `value` may point into the cell, or into the column until its next call.
  Outcome read(const Cell& cell, Value& value);

 private:
  Outcome read_anew(const Cell& cell, Value& value);

  /// Null if the cell cannot be read in that one way.
  Value read_as(const Cell& cell, Readings one, std::string& storage) const;

  std::string name_;
  bool bare_point_is_decimal_;
  Readings readings_ = reading::number | reading::date;
  bool fixed_ = false;
  std::uint64_t observed_ = 0;
  std::uint64_t observed_as_text_ = 0;
  std::uint64_t observed_with_unit_ = 0;
  std::string witness_;  // the place and text of the cell that best explains the column's type
  std::string last_date_cell_;
  std::string last_date_;
  std::array<std::string, 2> scratch_;
};

}  // namespace streamhub::tools
