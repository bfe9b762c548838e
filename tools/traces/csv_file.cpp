#include "tools/traces/csv_file.hpp"

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "libfilter/event/encoding.hpp"
#include "tools/traces/spelling.hpp"

namespace streamhub::tools {
namespace {

constexpr std::string_view separators = ",;\t";

/// What the first rows of a file look like under one separator.
struct Shape {
  char separator = ',';
  std::size_t first_width = 0;
  std::size_t rows = 0;
  std::size_t fitting_rows = 0;
  std::size_t split_rows = 0;

  void add(const CsvRow& row) {
    if (rows++ == 0) first_width = row.width();
    if (row.width() <= first_width && row.cells().size() >= first_width) ++fitting_rows;
    if (row.width() > 1) ++split_rows;
  }

  /// A separator that splits the header is likelier than any that does not.
  [[nodiscard]] std::pair<bool, std::size_t> likelihood() const {
    return {first_width > 1, first_width > 1 ? fitting_rows : split_rows};
  }
};

bool is_data(std::string_view text) {
  return parse_number(text, DecimalMark::point).is_number() || parse_number(text, DecimalMark::comma).is_number() ||
         parse_date(text, DateOrder::day_first) || parse_date(text, DateOrder::month_first) || parse_time_of_day(text);
}

Result<> check_is_text(const CsvRow& row) {
  if (row.text().find('\0') != std::string_view::npos) {
    return bad_input("the row holds a NUL byte; if the file is text, name its encoding, as in --encoding UTF-16LE");
  }
  if (encoding::is_utf8(row.text())) return {};
  return bad_input("the row is not UTF-8; name the file's encoding, as in --encoding windows-1252");
}

Result<> check_width(const CsvRow& row, std::size_t columns) {
  if (row.cells().size() < columns) {
    return bad_input("the row ends after {} of the header's {} columns", row.cells().size(), columns);
  }
  if (row.cells().size() == columns || row.width() <= columns) return {};
  return bad_input(
      "the row has {} cells, and the header only {}; a cell that holds the separator needs quotes, and a header "
      "below a title needs --header-line",
      row.width(), columns);
}

Result<std::vector<std::string>> names_in(const CsvRow& row, bool surely_the_header) {
  STREAMHUB_TRY(check_is_text(row));
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const Cell& cell : row.cells().first(row.width())) {
    const std::string_view name = trim(cell.text);
    if (!surely_the_header && is_data(name)) {
      return bad_input(
          "{} does not look like a column's name; point at the header with --header-line, or, if there is none, "
          "name the columns with --columns",
          excerpt(name));
    }
    names.push_back(name.empty() ? fmt::format("column{}", names.size() + 1) : std::string(name));
    if (!taken.insert(names.back()).second) {
      return bad_input("two columns are named {}; rename them with --columns and --header-line", excerpt(name));
    }
  }
  return names;
}

}  // namespace

Result<CsvFile> CsvFile::open(TextInput input, const TraceOptions& options) {
  CsvFile file(std::move(input), options.limits.event_size);
  if (options.header_line) STREAMHUB_TRY(file.skip_to_line(*options.header_line));
  if (options.separator) {
    file.header_.separator = *options.separator;
  } else {
    STREAMHUB_TRY(file.choose_separator());
  }
  STREAMHUB_TRY(file.read_names(options));
  return file;
}

Result<> CsvFile::skip_to_line(std::uint64_t line) {
  // Titles are not CSV, so their quotes mean nothing.
  for (char previous = 0;;) {
    const auto more = input_.window().empty() ? input_.fill() : true;
    if (!more) return more.error().at(place());
    if (!*more) return bad_input("{}: the file ends before --header-line {}", input_.name(), line);
    const char byte = input_.window().front();
    const bool completes_crlf = byte == '\n' && previous == '\r';
    if (line_ == line && !completes_crlf) return {};
    if (byte == '\r' || (byte == '\n' && !completes_crlf)) ++line_;
    previous = byte;
    input_.consume(1);
  }
}

Result<> CsvFile::choose_separator() {
  constexpr std::size_t enough_rows = 64 * kibibyte;
  std::vector<Shape> shapes;
  for (const char separator : separators) {
    Shape& shape = shapes.emplace_back(Shape{separator});
    header_.separator = separator;
    look_ahead(enough_rows, [&](const CsvRow& row, std::uint64_t /*line*/) { shape.add(row); });
  }
  std::ranges::stable_sort(shapes, std::greater(), &Shape::likelihood);
  if (shapes[1].first_width > 1 && shapes[1].likelihood() == shapes[0].likelihood()) {
    return bad_input("{}: both {} and {} could separate the cells; choose with --separator", input_.name(),
                     excerpt({&shapes[0].separator, 1}), excerpt({&shapes[1].separator, 1}));
  }
  header_.separator = shapes[0].separator;
  return {};
}

Result<> CsvFile::read_names(const TraceOptions& options) {
  header_.names = options.columns;
  if (!options.columns.empty() && !options.header_line) return {};
  const auto found = advance();
  if (!found) return found.error();
  if (!*found || !options.columns.empty()) return {};

  auto names = names_in(row_, options.header_line.has_value());
  if (!names) return names.error().at(place());
  header_.names = std::move(*names);
  if (header_.names.size() == 1 && !options.separator && header_.names[0].find('|') != std::string::npos) {
    return bad_input("{}: the header seems to be one name; if it is not, add --separator '|'", place());
  }
  return {};
}

Result<bool> CsvFile::next() {
  auto found = advance();
  if (!found || !*found) return found;
  if (auto checked = check_is_text(row_); !checked) return checked.error().at(place());
  if (auto checked = check_width(row_, header_.names.size()); !checked) return checked.error().at(place());
  return true;
}

Result<bool> CsvFile::advance() {
  while (true) {
    if (has_row_) {
      input_.consume(row_.text().size());
      line_ += row_.lines();
    }
    const auto found = scan_at(0, row_);
    has_row_ = found && *found;
    if (!found) return found.error().at(place());
    if (!has_row_ || row_.width() > 0) return has_row_;
  }
}

Result<bool> CsvFile::scan_at(std::size_t offset, CsvRow& row) {
  while (true) {
    const std::string_view text = input_.window().substr(offset);
    if (text.empty() && input_.ended()) return false;
    const auto whole = row.scan(text, input_.ended(), header_.separator);
    if (!whole) return whole.error();
    if ((*whole ? row.text() : text).size() > max_row_bytes_) {
      return bad_input("the row is longer than the limit of {} (limits.event_size); is a quote left open?",
                       format_bytes(max_row_bytes_));
    }
    if (*whole) return true;
    STREAMHUB_TRY(input_.fill());
  }
}

std::size_t CsvFile::look_ahead(std::size_t bytes, const std::function<void(const CsvRow&, std::uint64_t)>& visit) {
  CsvRow row;
  std::size_t offset = 0;
  bool visited = false;
  for (std::uint64_t line = line_; offset < bytes; offset += row.text().size(), line += row.lines()) {
    const bool needs_a_read = input_.window().find_first_of("\r\n", offset) == std::string_view::npos;
    if (visited && needs_a_read && input_.stalls(patience_)) {
      patience_ = Duration::zero();
      break;
    }
    if (const auto found = scan_at(offset, row); !found || !*found) break;
    if (row.width() == 0) continue;
    visit(row, line);
    visited = true;
  }
  // Reading may have moved the window from under the current row.
  if (has_row_) check(scan_at(0, row_).ok(), "a row that was scanned once can be scanned again");
  return bytes - std::min(offset, bytes);
}

std::string CsvFile::place() const { return fmt::format("{}:{}", input_.name(), line_); }

}  // namespace streamhub::tools
