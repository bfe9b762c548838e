#include "tools/traces/pacer.hpp"

#include <gtest/gtest.h>

namespace streamhub::tools {
namespace {

using namespace std::chrono_literals;

constexpr Time start{1h};

TEST(Pacer, DoesNotDriftWhenEverySleepOverruns) {
  Pacer pacer(100);
  Time now = start;
  for (int event = 0; event <= 1000; ++event) now += pacer.delay(now) + 2ms;
  EXPECT_EQ(now - start, 10s + 2ms);
}

TEST(Pacer, SleepsAtMostOnceAMillisecond) {
  Pacer pacer(1e6);
  Time now = start;
  int sleeps = 0;
  for (int event = 0; event < 1'000'000; ++event) {
    const Duration delay = pacer.delay(now);
    if (delay > 0s) ++sleeps;
    now += delay;
  }
  EXPECT_LE(sleeps, 1000);
  EXPECT_NEAR(to_seconds(now - start), 1, 0.002);
}

TEST(Pacer, MakesGoodOnlyAShortPartOfALongStall) {
  Pacer pacer(100, 100ms);
  pacer.delay(start);
  int burst = 0;
  while (pacer.delay(start + 1min) == 0s) ++burst;
  EXPECT_EQ(burst, 11);
}

TEST(Pacer, FollowsAClockFromItsFirstReading) {
  Pacer pacer(60);
  EXPECT_EQ(pacer.delay_until(5000, start), 0s);
  EXPECT_EQ(pacer.delay_until(5120, start), 2s);
}

}  // namespace
}  // namespace streamhub::tools
