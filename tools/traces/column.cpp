#include "tools/traces/column.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "common/text.hpp"
#include "tools/traces/dates.hpp"
#include "tools/traces/numbers.hpp"
#include "tools/traces/spelling.hpp"

namespace streamhub::tools {
namespace {

constexpr Readings first_of(Readings readings) { return readings & -readings; }

/// Such as $12.50, 12,50 € or 3%.
bool is_number_with_unit(std::string_view text) {
  for (const std::string_view unit : {"$", "€", "£", "¥", "%"}) {
    if (text.ends_with(unit)) {
      text.remove_suffix(unit.size());
    } else if (!take(text, unit)) {
      continue;
    }
    return parse_number(trim(text), DecimalMark::point).is_number() ||
           parse_number(trim(text), DecimalMark::comma).is_number();
  }
  return false;
}

}  // namespace

void Column::observe(const Cell& cell, std::string_view file, std::uint64_t line) {
  if (fixed_ && std::popcount(readings_) <= 1) return;
  Readings possible = 0;
  for (const Readings one : {reading::point, reading::comma, reading::day_first, reading::month_first}) {
    if (!read_as(cell, one, scratch_[0]).is_null()) possible |= one;
  }
  const Readings common = readings_ & possible;
  if (fixed_ && common == 0) return;  // a misfit, which is named when its row is reached

  ++observed_;
  if (possible == 0 && is_number_with_unit(cell.text)) ++observed_with_unit_;
  const bool first_text = possible == 0 && ++observed_as_text_ == 1;
  if (observed_ == 1 || first_text || (common == 0 && readings_ != 0)) {
    witness_ = fmt::format("{}:{}: {}", file, line, excerpt(cell.text));
  }
  readings_ = common;
}

std::optional<std::string> Column::fix() {
  if (fixed_ || observed_ == 0) return std::nullopt;
  fixed_ = true;
  if ((readings_ & reading::number) != 0 && equal_ignoring_case(name_, "date")) {
    return fmt::format("{} in column {} is read as a number, not as a date", witness_, excerpt(name_));
  }
  if (readings_ != 0) return std::nullopt;

  const auto because = [&](std::string_view reason) {
    return fmt::format("{} makes column {} text, {}, or confirm with --text", witness_, excerpt(name_), reason);
  };
  if (observed_as_text_ == 0) return because("as it is not written like the cells before it; mend it");
  if (observed_with_unit_ * 2 > observed_) return because("as a number has no unit; remove the units");
  if (observed_as_text_ * 2 >= observed_) return std::nullopt;
  return because("although most of it is not; pass over such cells with --absent");
}

void Column::impose(Readings readings) {
  readings_ = readings;
  fixed_ = true;
}

Column::Outcome Column::read(const Cell& cell, Value& value) {
  if (!fixed_) return Outcome::undecided;
  if (readings_ == 0) {
    value = cell.text;
    return Outcome::read;
  }
  if ((readings_ & reading::number) != 0) return read_anew(cell, value);

  // A trace repeats each date for thousands of rows.
  if (cell.text != last_date_cell_) {
    if (const Outcome outcome = read_anew(cell, value); outcome != Outcome::read) return outcome;
    last_date_cell_ = cell.text;
    last_date_ = value.text();
  }
  value = last_date_;
  return Outcome::read;
}

Column::Outcome Column::read_anew(const Cell& cell, Value& value) {
  const Readings first = first_of(readings_);
  value = read_as(cell, first, scratch_[0]);
  if (const Readings second = readings_ - first; second != 0 && !std::ranges::all_of(cell.text, is_digit)) {
    const Value other = read_as(cell, second, scratch_[1]);
    if (value.is_null() != other.is_null()) {
      readings_ = value.is_null() ? second : first;
      if (value.is_null()) value = other;
    } else if (!value.is_null() && std::is_neq(compare(value, other))) {
      return Outcome::undecided;
    }
  }
  return value.is_null() ? Outcome::misfit : Outcome::read;
}

Value Column::read_as(const Cell& cell, Readings one, std::string& storage) const {
  const std::string_view text = trim(cell.text);
  if (one == reading::point) return parse_number(text, DecimalMark::point);
  if (one == reading::comma) {
    const bool point_is_decimal = bare_point_is_decimal_ && !cell.quoted && text.find('.') != std::string_view::npos;
    return point_is_decimal ? Value() : parse_number(text, DecimalMark::comma);
  }
  const auto date = parse_date(text, one == reading::day_first ? DateOrder::day_first : DateOrder::month_first);
  if (!date) return {};
  storage.clear();
  append_date(storage, *date);
  return storage;
}

}  // namespace streamhub::tools
