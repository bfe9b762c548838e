#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "common/time.hpp"

namespace streamhub::tools {

/// The size of the terminal behind a file descriptor, in characters.
struct TerminalSize {
  std::size_t columns = 0;
  std::size_t rows = 0;
};

/// Nothing for a file, a pipe, or a terminal that cannot move its cursor.
std::optional<TerminalSize> terminal_size(int descriptor);

/// "██████░░░░", `width` characters wide.
std::string progress_bar(double fraction, std::size_t width);

/// Says on stderr how a long operation stands. On a terminal it is one line that changes and then goes; elsewhere it is
/// a line a second at most.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  void show(const std::string& text);

 private:
  bool on_terminal_;
  Time next_line_;
};

/// A line on stderr that shows how far a stream of events has come. It draws only on a terminal, and removes itself.
class Progress {
 public:
  /// Without a total there is no bar, only the count and the rate.
  Progress(std::optional<std::uint64_t> total_bytes, bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// Cheap enough to call for every event.
  void update(std::uint64_t events, std::uint64_t bytes);

  /// Makes room for other text. The next update draws the line again.
  void clear();

 private:
  std::optional<std::uint64_t> total_bytes_;
  bool enabled_;
  bool drawn_ = false;
  Time start_ = Clock::now();
  Time last_drawn_ = start_;
};

}  // namespace streamhub::tools
