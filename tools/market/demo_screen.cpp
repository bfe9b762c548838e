#include "tools/market/demo_screen.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/text.hpp"
#include "tools/cli/progress.hpp"
#include "tools/traces/xetra.hpp"

namespace streamhub::tools {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view bold = "1";
constexpr std::string_view dim = "2";
constexpr std::string_view green = "32";
constexpr std::string_view cyan = "36";

std::string format_clock(std::chrono::minutes time) { return fmt::format("{:02}:{:02}", time / 1h, time.count() % 60); }

std::string format_delay(Duration delay) {
  const double milliseconds = 1000 * to_seconds(delay);
  return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : 0);
}

std::string format_tick(EventView tick) {
  return fmt::format("{}  {:<4} {:>6} at {:<7}", tick[xetra::time].text().substr(0, 8), tick[xetra::ticker].text(),
                     format_count(static_cast<std::uint64_t>(tick["Volume"].integer())), tick["Price"].number());
}

std::uint64_t per_second(std::uint64_t count, Duration time) {
  return time > 0s ? static_cast<std::uint64_t>(static_cast<double>(count) / to_seconds(time)) : 0;
}

/// One row of a column chart of the day so far. Row 0 is the lowest.
std::string chart_row(const Figures& figures, std::size_t row, std::size_t rows) {
  constexpr std::array blocks = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::uint64_t steps = blocks.size() - 1;
  const std::uint64_t most = std::max<std::uint64_t>(1, std::ranges::max(figures.ticks_by_period));
  std::string text;
  for (const std::uint64_t ticks : figures.ticks_by_period) {
    const std::uint64_t height = ((ticks * steps * rows) + most - 1) / most;
    text += row == 0 && ticks == 0 ? "·" : blocks[std::clamp(height, row * steps, (row + 1) * steps) - (row * steps)];
  }
  return text;
}

bool colour_is_wanted() {
  const char* refusal = std::getenv("NO_COLOR");
  return refusal == nullptr || *refusal == '\0';
}

}  // namespace

DemoScreen::DemoScreen() : on_terminal_(terminal_size(STDOUT_FILENO)), coloured_(on_terminal_ && colour_is_wanted()) {}

Result<> DemoScreen::say(std::string_view line) {
  output_.buffer().append(line) += '\n';
  lines_drawn_ = 0;
  return output_.flush();
}

Duration DemoScreen::interval() const { return on_terminal_ ? 100ms : 1000ms; }

Result<> DemoScreen::show(const Figures& figures, Duration elapsed) {
  update_rates(figures, elapsed);
  if (on_terminal_) {
    draw(panel(figures));
  } else {
    write_plainly(figures);
  }
  return output_.flush();
}

Result<> DemoScreen::sum_up(const Figures& figures, Duration elapsed) {
  STREAMHUB_TRY(show(figures, elapsed));
  return say(
      fmt::format("\n{} ticks in {:.1f} s gave {} matches in {} notifications.\n"
                  "From publishing to notification: median {}, p99 {}.",
                  styled(bold, format_count(figures.ticks)), to_seconds(elapsed),
                  styled(bold, format_count(figures.matches)), format_count(figures.notifications),
                  styled(bold, format_delay(figures.median_delay)), format_delay(figures.p99_delay)));
}

void DemoScreen::update_rates(const Figures& figures, Duration elapsed) {
  const Duration since = elapsed - counted_at_;
  if (since < 500ms && counted_at_ > 0s) return;  // or the digits would flicker
  tick_rate_ = per_second(figures.ticks - ticks_counted_, since);
  match_rate_ = per_second(figures.matches - matches_counted_, since);
  ticks_counted_ = figures.ticks;
  matches_counted_ = figures.matches;
  counted_at_ = elapsed;
}

std::vector<std::string> DemoScreen::panel(const Figures& figures) const {
  constexpr std::size_t chart_rows = 3;
  const auto row = [&](std::string_view label, std::string_view figure, std::string_view detail) {
    return fmt::format("  {:<9}{}   {}", label, styled(bold, fmt::format("{:>10}", figure)), styled(dim, detail));
  };
  std::vector<std::string> lines = {""};
  for (std::size_t level = chart_rows; level-- > 0;) {
    lines.push_back("  " + styled(cyan, chart_row(figures, level, chart_rows)));
  }
  lines.insert(
      lines.end(),
      {"  " + styled(dim, fmt::format("{}{:^{}}{}", format_clock(MarketDay::open), "trades", Figures::periods - 10,
                                      format_clock(MarketDay::closing_auction))),
       "", row("market", format_clock(figures.market_time), "UTC"),
       row("ticks", format_count(figures.ticks), format_count(tick_rate_) + " a second"),
       row("matches", format_count(figures.matches), format_count(match_rate_) + " a second"),
       row("delay", format_delay(figures.median_delay), "median; p99 " + format_delay(figures.p99_delay)), ""});
  for (const Figures::Match& match : figures.samples) {
    lines.push_back(fmt::format("  {}  {}", format_tick(match.tick), styled(green, match.alert)));
  }
  return lines;
}

void DemoScreen::draw(std::vector<std::string> lines) {
  // The cursor can go back up only over lines that have neither wrapped nor scrolled away.
  const std::size_t rows = terminal_size(STDOUT_FILENO).value_or(TerminalSize{.rows = 1}).rows;
  lines.resize(std::min(lines.size(), rows - 1));
  std::string& out = output_.buffer();
  if (lines_drawn_ > 0) out += fmt::format("\x1b[{}A", lines_drawn_);
  out += "\r\x1b[?7l";
  for (const std::string& line : lines) out += fmt::format("\x1b[K{}\n", line);
  out += "\x1b[J\x1b[?7h";
  lines_drawn_ = lines.size();
}

void DemoScreen::write_plainly(const Figures& figures) {
  std::string& out = output_.buffer();
  out +=
      fmt::format("{} UTC  {} ticks, {} a second; {} matches; delay median {}, p99 {}\n",
                  format_clock(figures.market_time), format_count(figures.ticks), format_count(tick_rate_),
                  format_count(figures.matches), format_delay(figures.median_delay), format_delay(figures.p99_delay));
  if (figures.samples.empty()) return;
  out += fmt::format("  {}  matched {}\n", format_tick(figures.samples.back().tick), figures.samples.back().alert);
}

std::string DemoScreen::styled(std::string_view style, std::string_view text) const {
  return coloured_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

}  // namespace streamhub::tools
