#include "tools/traces/csv_row.hpp"

#include "common/text.hpp"
#include "tools/traces/spelling.hpp"

namespace streamhub::tools {
namespace {

constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

std::string_view take_until(std::string_view& rest, char separator) {
  return take_while(rest, [separator](char byte) { return byte != separator && !is_line_end(byte); });
}

void skip_padding(std::string_view& rest, char separator) {
  while (!rest.empty() && (rest.front() == ' ' || rest.front() == '\t') && rest.front() != separator) {
    rest.remove_prefix(1);
  }
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  for (char previous = 0; const char byte : text) {
    if (byte == '\r' || (byte == '\n' && previous != '\r')) ++count;
    previous = byte;
  }
  return count;
}

std::string without_doubled_quotes(std::string_view text) {
  std::string plain;
  for (std::size_t index = 0; index < text.size(); index += text[index] == '"' ? 2 : 1) plain += text[index];
  return plain;
}

}  // namespace

Result<bool> CsvRow::scan(std::string_view text, bool to_the_end, char separator) {
  cells_.clear();
  unescaped_.clear();
  lines_ = 1;

  std::string_view rest = text;
  if (rest.starts_with('#')) {
    take_until(rest, '\n');
  } else if (auto whole = scan_cells(rest, to_the_end, separator); !whole || !*whole) {
    return whole;
  }
  if (!to_the_end && (rest.empty() || rest == "\r")) return false;
  take(rest, "\r");
  take(rest, "\n");
  text_ = text.substr(0, text.size() - rest.size());
  return true;
}

Result<bool> CsvRow::scan_cells(std::string_view& rest, bool to_the_end, char separator) {
  while (true) {
    skip_padding(rest, separator);
    if (!rest.starts_with('"')) {
      cells_.push_back({trim(take_until(rest, separator))});
    } else if (scan_quoted(rest)) {
      skip_padding(rest, separator);
    } else if (to_the_end) {
      return bad_input("the quote that opens cell {} is never closed", cells_.size() + 1);
    } else {
      return false;
    }

    if (rest.empty() || is_line_end(rest.front())) return true;
    if (rest.front() != separator) {
      return bad_input("cell {} goes on after its closing quote, with {}; a quote within quotes is written twice",
                       cells_.size(), excerpt(take_until(rest, separator)));
    }
    rest.remove_prefix(1);
  }
}

bool CsvRow::scan_quoted(std::string_view& rest) {
  bool escaped = false;
  std::size_t closing = rest.find('"', 1);
  while (closing != std::string_view::npos && rest.substr(closing + 1).starts_with('"')) {
    escaped = true;
    closing = rest.find('"', closing + 2);
  }
  if (closing == std::string_view::npos) return false;

  std::string_view text = rest.substr(1, closing - 1);
  rest.remove_prefix(closing + 1);
  lines_ += count_line_ends(text);
  if (escaped) text = unescaped_.emplace_back(without_doubled_quotes(text));
  cells_.push_back({trim(text).empty() ? std::string_view() : text, true});
  return true;
}

std::size_t CsvRow::width() const {
  std::size_t width = cells_.size();
  while (width > 0 && cells_[width - 1].text.empty()) --width;
  return width;
}

}  // namespace streamhub::tools
