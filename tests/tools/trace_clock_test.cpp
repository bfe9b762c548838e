#include "tools/traces/trace_clock.hpp"

#include <gmock/gmock.h>

namespace streamhub::tools {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The seconds at each event, or its error.
std::vector<std::string> follow(const std::vector<Event>& events, std::vector<std::string> attributes = {}) {
  TraceClock clock(std::move(attributes));
  std::vector<std::string> readings;
  for (const Event& event : events) {
    const auto seconds = clock.advance(event);
    readings.push_back(seconds ? fmt::format("{}", *seconds) : seconds.error().message);
  }
  return readings;
}

Event at(const Value& time) { return {{"time", time}}; }

TEST(TraceClock, AddsADateAndATimeOfDay) {
  EXPECT_THAT(follow({{{"Ask time", "01:00"}, {"Date", "2024-01-31"}, {"Time", "23:59"}},
                      {{"Ask time", "01:00"}, {"Date", "2024-02-01"}, {"Time", "00:00:01.5"}}}),
              ElementsAre("0", "61.5"));
}

TEST(TraceClock, FollowsTimestampsAcrossZones) {
  EXPECT_THAT(follow({{{"seen", "2024-03-31T01:59:00+01:00"}}, {{"seen", "2024-03-31T03:00:00+02:00"}}}),
              ElementsAre("0", "60"));
}

TEST(TraceClock, TellsTheUnitOfAUnixTimeFromItsSize) {
  EXPECT_THAT(follow({at(1'700'000'000), at(1'700'000'000'500), at(1'700'000'002'000'000'000)}),
              ElementsAre("0", "0.5", "2"));
}

TEST(TraceClock, GoesOnPastMidnightWithoutADate) {
  EXPECT_THAT(follow({at("23:59"), at("00:01")}), ElementsAre("0", "120"));
}

TEST(TraceClock, StandsStillForASmallStepBackOrAMissingTime) {
  EXPECT_THAT(follow({at("09:00:10"), at("09:00:08"), Event{{"price", 1}}, at("09:00:11")}),
              ElementsAre("0", "0", "0", "1"));
}

TEST(TraceClock, PicksUpATimeOfDayThatTheFirstRowLacked) {
  const auto row = [](const Value& time) { return Event{{"Date", "2024-01-31"}, {"Time", time}}; };
  EXPECT_THAT(follow({row({}), row("09:00"), row("09:01")}), ElementsAre("0", "0", "60"));
}

TEST(TraceClock, RefusesATraceThatRunsNewestFirst) {
  EXPECT_THAT(follow({at("2024-01-31"), at("2024-01-30")}), ElementsAre("0", HasSubstr("runs back by 86,400 s")));
  EXPECT_THAT(follow({at("09:08"), at("09:04"), at("09:00")}), ElementsAre("0", "0", HasSubstr("oldest event first")));
}

TEST(TraceClock, SaysWhenThereIsNoClock) {
  EXPECT_THAT(follow({{{"price", 1}}}), ElementsAre(HasSubstr("--clock")));
  EXPECT_THAT(follow({at("09:00")}, {"Zeit"}), ElementsAre(HasSubstr("'Zeit'")));
  EXPECT_THAT(follow({at("09:00"), at("soon")}), ElementsAre(_, HasSubstr("cannot read a time")));
}

TEST(TraceClock, FollowsTheAttributesThatItIsGiven) {
  EXPECT_THAT(follow({{{"time", "09:00"}, {"t", 5}}, {{"time", "10:00"}, {"t", 7.5}}}, {"t"}), ElementsAre("0", "2.5"));
}

}  // namespace
}  // namespace streamhub::tools
