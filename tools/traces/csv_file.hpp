#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "tools/input/text_input.hpp"
#include "tools/traces/csv_row.hpp"
#include "tools/traces/options.hpp"

namespace streamhub::tools {

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names;

  friend auto operator<=>(const CsvHeader&, const CsvHeader&) = default;
};

/// The header and the rows of a CSV file, as text. Comments and rows of nothing but empty cells are passed over.
/// Every error names its place.
class CsvFile {
 public:
  /// Finds the separator and reads the header. A file without any rows has no names.
  static Result<CsvFile> open(TextInput input, const TraceOptions& options);

  [[nodiscard]] const CsvHeader& header() const { return header_; }

  /// Moves to the next row, which is UTF-8 and has a cell for each name. False at the end of the file.
  Result<bool> next();
  [[nodiscard]] const CsvRow& row() const { return row_; }

  /// Shows `visit` the rows from the current one on, with their line numbers, and stays where it is. It stops after
  /// `bytes`, when a pipe falls silent, and before a bad row. Returns how much of `bytes` is left.
  std::size_t look_ahead(std::size_t bytes, const std::function<void(const CsvRow&, std::uint64_t line)>& visit);

  /// Where the current row starts: "prices.csv:3".
  [[nodiscard]] std::string place() const;
  [[nodiscard]] const TextInput& input() const { return input_; }

 private:
  CsvFile(TextInput input, std::size_t max_row_bytes) : input_(std::move(input)), max_row_bytes_(max_row_bytes) {}

  Result<> skip_to_line(std::uint64_t line);
  Result<> choose_separator();
  Result<> read_names(const TraceOptions& options);

  /// Like `next`, whatever the row's cells.
  Result<bool> advance();

  /// Scans the row that starts at `offset` in the window, and reads as much as that takes.
  Result<bool> scan_at(std::size_t offset, CsvRow& row);

  TextInput input_;
  std::size_t max_row_bytes_;
  CsvHeader header_;
  CsvRow row_;  // stays at the front of the window until the next one is asked for
  bool has_row_ = false;
  std::uint64_t line_ = 1;
  Duration patience_ = std::chrono::seconds(1);  // none once the input has shown itself to be a live feed
};

}  // namespace streamhub::tools
