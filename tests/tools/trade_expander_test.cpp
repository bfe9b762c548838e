#include "tools/traces/trade_expander.hpp"

#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>

#include "tests/tools/traces.hpp"

namespace streamhub::tools {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::MatchesRegex;
using ::testing::SizeIs;

std::vector<std::string> expand(const std::string& rows) {
  const ScratchFiles files;
  const std::string header = "Mnemonic,Date,Time,StartPrice,MaxPrice,MinPrice,EndPrice,TradedVolume,NumberOfTrades\n";
  TraceReader bars(std::vector{files.write("bars.csv", header + rows)});
  TradeExpander ticks(bars);
  return drain(ticks);
}

std::vector<double> numbers(const std::vector<std::string>& ticks, std::string_view name) {
  std::vector<double> found;
  found.reserve(ticks.size());
  for (const std::string& tick : ticks) found.push_back(Event::from_json(tick)->view()[name].number());
  return found;
}

TEST(TradeExpander, KeepsWhatIdentifiesTheBar) {
  EXPECT_THAT(expand("8530,2030-06-14,07:05,1.5,1.5,1.5,1.5,40,1\n"),
              ElementsAre(MatchesRegex(R"(\{"Mnemonic":"8530","Date":"2030-06-14",)"
                                       R"("Time":"07:05:[0-5][0-9]\.[0-9]{3}","Price":1\.5,"Volume":40\})")));
}

TEST(TradeExpander, GivesTradesThatSumUpToTheBar) {
  for (std::size_t trades = 2; trades < 60; ++trades) {
    const auto ticks = expand(fmt::format("A,2030-06-14,07:00,10.2,10.45,10.05,10.3,100,{}\n", trades));
    const auto prices = numbers(ticks, "Price");
    const auto volumes = numbers(ticks, "Volume");
    ASSERT_THAT(prices, AllOf(SizeIs(trades), Each(AllOf(Ge(10.05), Le(10.45)))));
    EXPECT_EQ(prices.front(), 10.2);
    EXPECT_EQ(prices.back(), 10.3);
    EXPECT_TRUE(trades < 4 || (std::ranges::min(prices) == 10.05 && std::ranges::max(prices) == 10.45));
    EXPECT_THAT(volumes, Each(Ge(1)));
    EXPECT_EQ(std::accumulate(volumes.begin(), volumes.end(), 0.0), 100);
  }
}

TEST(TradeExpander, CopesWithBarsWithoutVolumeOrTrades) {
  EXPECT_THAT(numbers(expand("A,2030-06-14,07:00,1,1,1,1,5,0\nA,2030-06-14,07:01,1,1,1,1,0,2\n"), "Volume"),
              ElementsAre(0, 0));
}

TEST(TradeExpander, MergesTheBarsOfAMinuteByTimeAndTheSameEachRun) {
  const std::string rows =
      "A,2030-06-14,07:00,1,2,1,2,900,50\nB,2030-06-14,07:00,3,4,3,3,900,70\n"
      "A,2030-06-14,07:01,2,2,2,2,900,9\nA,2030-06-15,07:01,2,2,2,2,900,9\n";
  const auto ticks = expand(rows);
  const auto date_and_time = [](const std::string& tick) { return tick.substr(tick.find("Date"), 40); };
  EXPECT_THAT(ticks, SizeIs(138));
  EXPECT_TRUE(std::ranges::is_sorted(ticks, {}, date_and_time));
  EXPECT_EQ(ticks, expand(rows));
}

TEST(TradeExpander, NamesABadBarAfterTheTicksBeforeIt) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"07:00,1,1,1,1,5,", "--expand-trades needs Xetra bars, and this row has no NumberOfTrades"},
      {"07:00,1,1,1,1,5,-1", "expected a whole number"},
      {"07:00,1,1,1,1,0.5,1", "expected a whole number"},
      {"07:00:30,1,1,1,1,5,1", "expected a minute"},
      {"07:00,3,2,1,1,5,1", "StartPrice 3 and EndPrice 1 are not both"},
      {"07:00", "the row ends"},
  };
  for (const auto& [row, cause] : faults) {
    EXPECT_THAT(expand("A,2030-06-14,07:00,1,1,1,1,5,2\nB,2030-06-14," + row),
                ElementsAre(_, _, HasSubstr("bars.csv:3: " + cause)));
  }
}

}  // namespace
}  // namespace streamhub::tools
