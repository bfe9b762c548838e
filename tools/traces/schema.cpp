#include "tools/traces/schema.hpp"

#include <algorithm>
#include <bit>

#include "common/text.hpp"
#include "tools/traces/spelling.hpp"
#include "tools/traces/xetra.hpp"

namespace streamhub::tools {
namespace {

bool contains(const std::vector<std::string>& texts, std::string_view text) {
  return std::ranges::find(texts, text) != texts.end();
}

std::string_view describe(Readings readings) {
  switch (readings) {
    case reading::point: return "numbers with a decimal point";
    case reading::comma: return "numbers with a decimal comma";
    case reading::number: return "numbers";
    case reading::day_first: return "dates with the day first";
    case reading::month_first: return "dates with the month first";
    default: return "dates";
  }
}

Error misfit(const Column& column, const Cell& cell) {
  return bad_input(
      "column {0} holds {1}, but here it has {2}; keep it as text with --text {0}, or pass over such "
      "cells with --absent {2}",
      excerpt(column.name()), describe(column.readings()), excerpt(cell.text));
}

Error ambiguous(const Column& column, const Cell& cell) {
  const std::string_view question =
      column.readings() == reading::number
          ? "whether that is a fraction or thousands; add --decimal point or --decimal comma"
          : "whether the day or the month comes first; add --date-order dmy or --date-order mdy";
  return bad_input("column {} has {}, and nothing tells {}", excerpt(column.name()), excerpt(cell.text), question);
}

}  // namespace

Schema::Schema(const CsvHeader& header, const TraceOptions& options) : options_(&options) {
  for (const std::string& name : options.text_columns) {
    if (!contains(header.names, name)) options.on_remark(fmt::format("--text: there is no column {}", excerpt(name)));
  }
  // Whoever writes decimal commas into a comma-separated file has to quote the numbers.
  const bool bare_point_is_decimal = header.separator == ',' && options.decimal_mark != DecimalMark::comma;
  const bool is_xetra = contains(header.names, xetra::number_of_trades);
  for (const std::string& name : header.names) {
    Column& column = columns_.emplace_back(name, bare_point_is_decimal);
    if (contains(options.text_columns, name) || (is_xetra && name == xetra::ticker)) column.impose(0);
  }
}

Result<bool> Schema::convert(const CsvRow& row, Event& event) {
  event.clear();
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Cell& cell = row.cells()[index];
    if (is_absent(cell)) continue;
    Column& column = columns_[index];
    switch (Value value; column.read(cell, value)) {
      case Column::Outcome::read: event.add(column.name(), value); break;
      case Column::Outcome::undecided: return false;
      case Column::Outcome::misfit: return misfit(column, cell);
    }
  }
  return true;
}

void Schema::observe(const CsvRow& row, std::string_view file, std::uint64_t line) {
  // The cells of a bad row may stand in the wrong columns.
  if (row.cells().size() < columns_.size() || row.width() > columns_.size()) return;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (!is_absent(row.cells()[index])) columns_[index].observe(row.cells()[index], file, line);
  }
}

Result<> Schema::decide(const CsvRow& row) {
  for (Column& column : columns_) {
    if (const auto remark = column.fix()) options_->on_remark(*remark);
    if (!column.is_fixed()) continue;
    for (const Readings pair : {reading::number, reading::date}) {
      if ((column.readings() & pair) != 0 && asked_for(pair) != 0) column.impose(asked_for(pair));
    }
  }
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Cell& cell = row.cells()[index];
    Column& column = columns_[index];
    if (Value value; is_absent(cell) || column.read(cell, value) != Column::Outcome::undecided) continue;
    const Readings custom = proved(column.readings());
    if (!std::has_single_bit(custom)) return ambiguous(column, cell);
    column.impose(custom);
  }
  return {};
}

bool Schema::is_absent(const Cell& cell) const {
  return cell.text.empty() ||
         (!options_->absent_markers.empty() && contains(options_->absent_markers, trim(cell.text)));
}

Readings Schema::asked_for(Readings pair) const {
  if (pair == reading::number && options_->decimal_mark) {
    return *options_->decimal_mark == DecimalMark::point ? reading::point : reading::comma;
  }
  if (pair == reading::date && options_->date_order) {
    return *options_->date_order == DateOrder::day_first ? reading::day_first : reading::month_first;
  }
  return 0;
}

Readings Schema::proved(Readings pair) const {
  Readings found = 0;
  for (const Column& column : columns_) {
    if (std::has_single_bit(column.readings())) found |= column.readings();
  }
  return found & pair;
}

}  // namespace streamhub::tools
