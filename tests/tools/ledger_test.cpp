#include "tools/bench/ledger.hpp"

#include <gtest/gtest.h>

namespace streamhub::tools::bench {
namespace {

/// Two connections, each of which is owed every event, with one match.
class LedgerTest : public testing::Test {
 protected:
  void deliver(std::size_t connection, std::size_t notifications, std::size_t matches_each = 1,
               Subscription matched = Subscription{1}) {
    Receipt receipt;
    for (std::size_t counted = 0; counted < notifications; ++counted) {
      receipt.tally.add(load_.events.front().view().bytes().size(), matches_each, checksum_of(matched));
    }
    ledger_.receive(connection, receipt);
  }

  Load load_ = plain_load(kibibyte, 2).value();
  Forecast forecast_ = forecast_deliveries(load_, 2).value();
  Ledger ledger_{load_, forecast_, 2, Duration::zero()};
};

TEST_F(LedgerTest, SettlesWhenEverythingHasArrived) {
  ledger_.expect(0, 3).value();
  deliver(0, 3);
  deliver(1, 3);
  const Totals totals = ledger_.settle().value();
  EXPECT_EQ(totals.publications, 3);
  EXPECT_EQ(totals.notifications, 6);
}

TEST_F(LedgerTest, CountsWhatWasLost) {
  ledger_.expect(0, 3).value();
  deliver(0, 3);
  deliver(1, 2);
  EXPECT_EQ(ledger_.settle().error().message, "1 of 6 notifications did not arrive");
}

TEST_F(LedgerTest, DoesNotLetARepeatHideALoss) {
  ledger_.expect(0, 3).value();
  deliver(0, 4);
  deliver(1, 2);
  EXPECT_FALSE(ledger_.settle());
}

TEST_F(LedgerTest, NoticesAWrongListOfMatches) {
  ledger_.expect(0, 1).value();
  deliver(0, 1);
  deliver(1, 1, 2);
  EXPECT_FALSE(ledger_.settle());
}

TEST_F(LedgerTest, NoticesAWrongSubscription) {
  ledger_.expect(0, 1).value();
  deliver(0, 1);
  deliver(1, 1, 1, Subscription{2});
  EXPECT_FALSE(ledger_.settle());
}

TEST_F(LedgerTest, HasNoRoomUntilTheServerHasShownItsPace) {
  ledger_.expect(0, 30).value();
  deliver(0, 30);
  EXPECT_FALSE(ledger_.wait_for_room());
  deliver(1, 10);
  EXPECT_TRUE(ledger_.wait_for_room());
}

TEST_F(LedgerTest, HasNoRoomWhileAnyConnectionLags) {
  ledger_.expect(0, 3000).value();
  deliver(0, 3000);
  EXPECT_FALSE(ledger_.wait_for_room());
  deliver(1, 2500);
  EXPECT_TRUE(ledger_.wait_for_room());
}

}  // namespace
}  // namespace streamhub::tools::bench
