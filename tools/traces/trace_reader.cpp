#include "tools/traces/trace_reader.hpp"

#include <filesystem>
#include <span>

#include "common/text.hpp"
#include "libfilter/event/encoding.hpp"
#include "tools/traces/spelling.hpp"

namespace streamhub::tools {
namespace {

constexpr std::size_t sample_bytes = mebibyte;
constexpr std::size_t sample_files = 100;

/// The window from its first line that is neither blank nor a comment.
std::string_view content_of(std::string_view window) {
  while (true) {
    take_while(window, is_blank);
    if (!window.starts_with('#')) return window;
    take_while(window, [](char byte) { return byte != '\n' && byte != '\r'; });
  }
}

/// Judges by the content, since a pipe has no extension. An error is left for the reader that follows to meet.
bool holds_json(TextInput& input) {
  while (content_of(input.window()).empty() && input.window().size() < sample_bytes) {
    if (const auto more = input.fill(); !more || !*more) break;
  }
  std::string_view content = content_of(input.window());
  if (take(content, "[")) take_while(content, is_blank);  // an array of objects deserves a message about JSON
  return content.starts_with('{') || input.name().ends_with(".jsonl") || input.name().ends_with(".jsonl.gz");
}

bool can_be_read_twice(const std::string& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

TraceReader::TraceReader(std::vector<std::string> paths, TraceOptions options)
    : paths_(std::move(paths)), options_(std::move(options)), json_(options_.limits) {}

TraceReader::TraceReader(TextInput input, TraceOptions options)
    : given_input_(std::move(input)), options_(std::move(options)), json_(options_.limits) {}

Result<std::optional<EventView>> TraceReader::next() {
  while (true) {
    if (auto* csv = std::get_if<CsvFile>(&file_)) {
      if (auto event = next_in(*csv); !event || *event) return event;
    } else if (auto* lines = std::get_if<LineReader>(&file_)) {
      if (auto event = next_in(*lines); !event || *event) return event;
    }
    const auto opened = open_next();
    if (!opened) return opened.error();
    if (!*opened) return {std::nullopt};
  }
}

Result<bool> TraceReader::open_next() {
  if (!given_input_ && next_path_ == paths_.size()) return false;
  auto file = given_input_ ? open(*std::exchange(given_input_, std::nullopt)) : open(paths_[next_path_++]);
  if (!file) return file.error();
  file_start_ = position();
  file_ = std::move(*file);
  if (const auto* csv = std::get_if<CsvFile>(&file_)) {
    if (csv->header().names.empty()) options_.on_remark(fmt::format("{}: the file is empty", csv->input().name()));
    schema_ = &schemas_.try_emplace(csv->header(), csv->header(), options_).first->second;
  }
  return true;
}

Result<TraceReader::File> TraceReader::open(const std::string& path) const {
  auto input = TextInput::open(path, options_.encoding);
  if (!input) return input.error();
  return open(std::move(*input));
}

Result<TraceReader::File> TraceReader::open(TextInput input) const {
  input.on_idle(options_.on_idle);
  if (holds_json(input)) return File(LineReader(std::move(input), options_.limits.event_size, "limits.event_size"));
  auto csv = CsvFile::open(std::move(input), options_);
  if (!csv) return csv.error();
  return File(std::move(*csv));
}

Result<std::optional<EventView>> TraceReader::next_in(CsvFile& file) {
  const auto found = file.next();
  if (!found) return found.error();
  if (!*found) return {std::nullopt};

  auto converted = schema_->convert(file.row(), event_);
  if (converted && !*converted) {
    sample(file);
    if (const auto decided = schema_->decide(file.row()); !decided) return decided.error().at(place());
    converted = schema_->convert(file.row(), event_);
  }
  if (!converted) return converted.error().at(place());
  check(*converted, "a row that was decided needs no second sample");

  const std::size_t size = event_.view().bytes().size();
  if (size > options_.limits.event_size) return encoding::too_large(size, options_.limits).at(place());
  return {event_.view()};
}

Result<std::optional<EventView>> TraceReader::next_in(LineReader& lines) {
  while (true) {
    const auto line = lines.next();
    if (!line) return line.error();
    const std::optional<std::string_view> text = *line;
    if (!text) return {std::nullopt};
    if (text->starts_with('#')) continue;
    const auto event = json_.parse(*text);
    if (!event) return event.error().at(place());
    return {*event};
  }
}

void TraceReader::sample(CsvFile& file) {
  std::size_t bytes = sample_bytes;
  const auto look_into = [&](CsvFile& csv) {
    bytes = csv.look_ahead(
        bytes, [&](const CsvRow& row, std::uint64_t line) { schema_->observe(row, csv.input().name(), line); });
  };
  look_into(file);

  const auto later = std::span(paths_).subspan(next_path_);
  for (const std::string& path : later.first(std::min(later.size(), sample_files))) {
    if (bytes == 0) break;
    if (!can_be_read_twice(path)) continue;
    // A fault in a later file is reported when its turn comes.
    auto opened = open(path);
    auto* csv = opened ? std::get_if<CsvFile>(&*opened) : nullptr;
    if (csv == nullptr || csv->header() != file.header()) continue;
    if (const auto found = csv->next(); found && *found) look_into(*csv);
  }
}

std::string TraceReader::place() const {
  if (const auto* csv = std::get_if<CsvFile>(&file_)) return csv->place();
  if (const auto* lines = std::get_if<LineReader>(&file_)) return lines->place();
  return {};
}

std::uint64_t TraceReader::position() const {
  if (const auto* csv = std::get_if<CsvFile>(&file_)) return file_start_ + csv->input().position();
  if (const auto* lines = std::get_if<LineReader>(&file_)) return file_start_ + lines->input().position();
  return 0;
}

Result<std::optional<std::uint64_t>> total_size(const std::vector<std::string>& paths) {
  std::uint64_t total = 0;
  bool known = true;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path != "-" && std::filesystem::is_directory(path, error)) {
      return bad_input("{}: this is a folder; name the files in it", path);
    }
    known = known && can_be_read_twice(path);
    if (known) total += std::filesystem::file_size(path, error);
    if (error) return bad_input("{}: {}", path, error.message());
  }
  return known ? std::optional(total) : std::nullopt;
}

}  // namespace streamhub::tools
