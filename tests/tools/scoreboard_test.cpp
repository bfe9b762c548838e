#include "tools/market/scoreboard.hpp"

#include <vector>

#include <gtest/gtest.h>

namespace streamhub::tools {
namespace {

using namespace std::chrono_literals;

TEST(DelayHistogram, GivesQuantilesToWithinOnePercent) {
  DelayHistogram delays;
  EXPECT_EQ(delays.quantile(0.5), 0s);
  for (int delay = 1; delay <= 1000; ++delay) delays.add(delay * 1ms);
  EXPECT_NEAR(to_seconds(delays.quantile(0.5)), 0.5, 0.005);
  EXPECT_NEAR(to_seconds(delays.quantile(0.99)), 0.99, 0.0099);
}

TEST(DelayHistogram, TakesDelaysBeyondItsRange) {
  DelayHistogram delays;
  delays.add(-1s);
  delays.add(Duration::max());
  EXPECT_LT(delays.quantile(0.5), 1us);
  EXPECT_GT(delays.quantile(1), 1h);
}

TEST(Scoreboard, FollowsATickFromPublishingToNotification) {
  const std::vector<std::string> alerts = {"Price > 9", "Price > 1"};
  Scoreboard scoreboard(alerts);
  const Time sent{1h};
  Event tick{{"Time", "07:25:30.000"}, {"Price", 2}};
  const std::array matched = {Subscription{2}};

  scoreboard.count_tick(tick, sent);
  scoreboard.count_notification({tick, matched}, sent + 3ms);

  const Figures figures = scoreboard.figures();
  EXPECT_EQ(figures.market_time, 7h + 25min);
  EXPECT_EQ(figures.ticks_by_period[2], 1);
  EXPECT_EQ(figures.matches, 1);
  EXPECT_NEAR(to_seconds(figures.median_delay), 0.003, 0.0001);
  EXPECT_EQ(figures.samples.at(0).alert, "Price > 1");
}

}  // namespace
}  // namespace streamhub::tools
