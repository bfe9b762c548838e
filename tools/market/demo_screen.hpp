#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "common/time.hpp"
#include "tools/cli/output.hpp"
#include "tools/market/scoreboard.hpp"

namespace streamhub::tools {

/// The demo's stdout: a panel that is redrawn in place on a terminal, and plain lines anywhere else.
class DemoScreen {
 public:
  DemoScreen();

  /// Adds a line that stays, below the panel if there is one.
  Result<> say(std::string_view line);

  /// How often `show` should be called.
  [[nodiscard]] Duration interval() const;

  /// `elapsed` counts from the first tick.
  Result<> show(const Figures& figures, Duration elapsed);

  Result<> sum_up(const Figures& figures, Duration elapsed);

  [[nodiscard]] bool closed() const { return output_.closed(); }

 private:
  void update_rates(const Figures& figures, Duration elapsed);
  [[nodiscard]] std::vector<std::string> panel(const Figures& figures) const;
  void draw(std::vector<std::string> lines);
  void write_plainly(const Figures& figures);

  /// In an ANSI style such as "1;36", unless colour is unwanted.
  [[nodiscard]] std::string styled(std::string_view style, std::string_view text) const;

  Output output_;
  bool on_terminal_;
  bool coloured_;
  std::size_t lines_drawn_ = 0;
  Duration counted_at_{};
  std::uint64_t ticks_counted_ = 0;
  std::uint64_t matches_counted_ = 0;
  std::uint64_t tick_rate_ = 0;
  std::uint64_t match_rate_ = 0;
};

}  // namespace streamhub::tools
