#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libfilter/event/json.hpp"
#include "tools/input/line_reader.hpp"
#include "tools/traces/csv_file.hpp"
#include "tools/traces/event_source.hpp"
#include "tools/traces/options.hpp"
#include "tools/traces/schema.hpp"

namespace streamhub::tools {

/// The events of CSV and JSON Lines files, one file after another, in constant memory. docs/traces.md has the rules.
class TraceReader final : public EventSource {
 public:
  /// "-" is stdin. Each file is opened when its turn comes.
  explicit TraceReader(std::vector<std::string> paths, TraceOptions options = {});
  explicit TraceReader(TextInput input, TraceOptions options = {});

  Result<std::optional<EventView>> next() override;
  [[nodiscard]] std::string place() const override;

  /// How many bytes of the files, as they are stored, lie behind.
  [[nodiscard]] std::uint64_t position() const;

 private:
  using File = std::variant<std::monostate, CsvFile, LineReader>;

  [[nodiscard]] Result<File> open(TextInput input) const;
  [[nodiscard]] Result<File> open(const std::string& path) const;

  /// False when no file is left.
  Result<bool> open_next();

  /// Each gives nothing at the end of its file.
  Result<std::optional<EventView>> next_in(CsvFile& file);
  Result<std::optional<EventView>> next_in(LineReader& lines);

  /// Shows the schema the rows ahead, in this file and in those that follow with the same header.
  void sample(CsvFile& file);

  std::vector<std::string> paths_;
  std::size_t next_path_ = 0;
  std::optional<TextInput> given_input_;
  TraceOptions options_;
  File file_;
  std::uint64_t file_start_ = 0;
  std::map<CsvHeader, Schema> schemas_;
  Schema* schema_ = nullptr;  // of file_, if that is CSV
  JsonParser json_;
  Event event_;
};

/// The size of the files together, or nothing if one is a pipe. Fails if one is missing.
Result<std::optional<std::uint64_t>> total_size(const std::vector<std::string>& paths);

}  // namespace streamhub::tools
