#include <map>
#include <set>

#include <gmock/gmock.h>

#include "libfilter/library.hpp"
#include "tests/support/results.hpp"
#include "tests/tools/traces.hpp"
#include "tools/market/alerts.hpp"
#include "tools/market/market_day.hpp"
#include "tools/traces/trade_expander.hpp"

namespace streamhub::tools {
namespace {

TextInput day_of(std::span<const Instrument> instruments, std::uint64_t trades, std::uint64_t seed = 1) {
  return {"day", std::make_unique<MarketDay>(instruments, trades, seed)};
}

void for_each_tick(TextInput day, const std::function<void(EventView)>& visit) {
  TraceReader bars(std::move(day));
  TradeExpander ticks(bars);
  while (const auto tick = ticks.next().value()) visit(*tick);
}

TEST(Market, NamesEachInstrumentOnce) {
  std::set<std::string> names;
  for (const Instrument& instrument : invent_instruments(5000, 1)) {
    EXPECT_THAT(instrument.isin, ::testing::MatchesRegex("XX[0-9]{10}"));
    names.insert({instrument.isin, instrument.mnemonic});
  }
  EXPECT_EQ(names.size(), 10'000);
}

TEST(Market, IsDecidedByItsSeed) {
  const auto instruments = invent_instruments(20, 1);
  const auto bars = [&](std::uint64_t seed) {
    TraceReader reader(day_of(instruments, 1000, seed));
    return drain(reader);
  };
  EXPECT_EQ(bars(1), bars(1));
  EXPECT_NE(bars(1), bars(2));
  EXPECT_EQ(invent_alerts(instruments, 100, 1), invent_alerts(instruments, 100, 1));
  EXPECT_NE(invent_alerts(instruments, 100, 1), invent_alerts(instruments, 100, 2));
}

TEST(Market, FollowsFrankfurtsVolumeCurve) {
  const auto instruments = invent_instruments(200, 1);
  std::map<std::string, int> by_ten_minutes;
  int trades = 0;
  for_each_tick(day_of(instruments, 50'000), [&](EventView tick) {
    ++by_ten_minutes[std::string(tick["Time"].text().substr(0, 4))];
    ++trades;
  });

  EXPECT_NEAR(trades, 50'000, 2500);
  EXPECT_EQ(by_ten_minutes.begin()->first, "07:0");
  EXPECT_EQ(by_ten_minutes.rbegin()->first, "15:3");
  EXPECT_GT(by_ten_minutes["07:0"], 3 * by_ten_minutes["11:4"]);
  EXPECT_GT(by_ten_minutes["13:3"], 1.3 * by_ten_minutes["13:2"]);
  EXPECT_GT(by_ten_minutes["15:2"], 2 * by_ten_minutes["11:4"]);
}

TEST(Market, HasAlertsOfWhichAFewMatchEachTick) {
  const auto instruments = invent_instruments(1200, 1);
  const auto library = filter::make_library(filter::default_library).value();
  for (const std::string& alert : invent_alerts(instruments, 100'000, 2)) {
    ASSERT_OK(library->add(filter::SubscriptionId{library->size()}, alert));
  }

  filter::Matches matches;
  std::size_t most = 0;
  for_each_tick(day_of(instruments, 20'000, 3), [&](EventView tick) {
    EventBatch batch;
    batch.add(tick.bytes()).value();
    library->match(batch, matches);
    most = std::max(most, matches[matches.size() - 1].size());
  });
  EXPECT_NEAR(static_cast<double>(matches.all().size()) / static_cast<double>(matches.size()), 3, 2);
  EXPECT_LT(most, 60);
}

}  // namespace
}  // namespace streamhub::tools
