#include "tools/cli/progress.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/text.hpp"

namespace streamhub::tools {
namespace {

constexpr auto redraw_interval = std::chrono::milliseconds(100);

std::string format_remaining(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 100 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.0f} h", seconds / 3600);
}

}  // namespace

std::optional<TerminalSize> terminal_size(int descriptor) {
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb")) {
    return std::nullopt;
  }
  const bool never_set = size.ws_col == 0 || size.ws_row == 0;
  return never_set ? TerminalSize{80, 24} : TerminalSize{size.ws_col, size.ws_row};
}

std::string progress_bar(double fraction, std::size_t width) {
  const auto filled =
      static_cast<std::size_t>(std::lround(std::clamp(fraction, 0.0, 1.0) * static_cast<double>(width)));
  std::string bar;
  for (std::size_t cell = 0; cell < width; ++cell) bar += cell < filled ? "█" : "░";
  return bar;
}

StatusLine::StatusLine() : on_terminal_(terminal_size(STDERR_FILENO).has_value()) {}

StatusLine::~StatusLine() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void StatusLine::show(const std::string& text) {
  if (on_terminal_) {
    fmt::print(stderr, "\r{}\x1b[K", text);
  } else if (const Time now = Clock::now(); now >= next_line_) {
    next_line_ = now + std::chrono::seconds(1);
    fmt::print(stderr, "{}\n", text);
  }
}

Progress::Progress(std::optional<std::uint64_t> total_bytes, bool wanted)
    : total_bytes_(total_bytes), enabled_(wanted && terminal_size(STDERR_FILENO)) {}

void Progress::update(std::uint64_t events, std::uint64_t bytes) {
  if (!enabled_) return;
  const Time now = Clock::now();
  if (now - last_drawn_ < redraw_interval) return;
  last_drawn_ = now;

  const double seconds = to_seconds(now - start_);
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(events) / seconds);
  std::string line = fmt::format("{} events, {} a second", format_count(events), format_count(rate));
  if (total_bytes_ && bytes > 0) {
    const double fraction = std::min(1.0, static_cast<double>(bytes) / static_cast<double>(*total_bytes_));
    line = fmt::format("{} {:3.0f}%  {}, {} left", progress_bar(fraction, 20), 100 * fraction, line,
                       format_remaining(seconds * (1 - fraction) / fraction));
  }
  // Wrapping is off meanwhile, or a narrow terminal would fill with old lines.
  fmt::print(stderr, "\r\x1b[K\x1b[?7l{}\x1b[?7h", line);
  drawn_ = true;
}

void Progress::clear() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

}  // namespace streamhub::tools
