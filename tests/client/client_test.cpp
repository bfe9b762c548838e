#include <map>
#include <thread>

#include "tests/client/journal.hpp"
#include "tests/support/results.hpp"
#include "tools/server/server.hpp"

namespace streamhub {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class ClientTest : public ::testing::Test {
 protected:
  tools::Server server = tools::Server::start().value();
  Journal journal;
  Client client = Client::connect(journal.options(server.address())).value();
};

TEST_F(ClientTest, RunsTheHandlerOfEachMatchingSubscriptionOnce) {
  ASSERT_OK(client.subscribe("n > 1", journal.handler("a")));
  ASSERT_OK(client.subscribe("n = 2", journal.handler("b")));
  publish(client, {1, 2});
  ASSERT_OK(client.publish_json(R"({"n": 3})"));
  EXPECT_THAT(journal.await(3), UnorderedElementsAre("a2", "b2", "a3"));
}

TEST_F(ClientTest, ReplacesAndUnsubscribes) {
  const Subscription changing = client.subscribe("n = 1", journal.handler()).value();
  ASSERT_OK(client.subscribe("n = 9", journal.handler()));
  ASSERT_OK(client.replace(changing, "n = 2"));
  EXPECT_THAT(outcome(client.replace(changing, "n =")), HasSubstr("column 4"));
  publish(client, {1, 2});
  journal.await(1);
  ASSERT_OK(client.unsubscribe(changing));
  EXPECT_THAT(outcome(client.unsubscribe(changing)), HasSubstr("does not exist"));
  publish(client, {2, 9});
  EXPECT_THAT(journal.await(2), ElementsAre("2", "9"));
}

TEST_F(ClientTest, SubscribesInBulkAndRefusesEachBadFilterAlone) {
  std::vector<Client::Request> requests;
  requests.reserve(20'000);
  for (int n = 0; n < 20'000; ++n) requests.push_back({fmt::format("n = {}", n), journal.handler()});
  requests[7].filter = "n = NULL";
  requests[19'999].filter = std::string(20 * mebibyte, ' ');
  const auto outcomes = client.subscribe_all(std::move(requests));
  EXPECT_THAT(outcome(outcomes[7]), HasSubstr("IS NULL"));
  EXPECT_THAT(outcome(outcomes[19'999]), HasSubstr("limits.filter_size"));
  EXPECT_EQ(subscriptions_at(client), 19'998);
  publish(client, {7, 19'998});
  EXPECT_THAT(journal.await(1), ElementsAre("19998"));
}

TEST_F(ClientTest, CarriesAPayloadAndRefusesABadEventWithoutLosingTheConnection) {
  ASSERT_OK(client.subscribe("", [&](EventView event) { journal.add(std::string(event.payload())); }));
  EXPECT_THAT(outcome(client.publish(Event().set_payload(std::string(mebibyte, 'x')))), HasSubstr("limits.event_size"));
  EXPECT_THAT(outcome(client.publish(EventView("\1\5"))), HasSubstr("cut short"));
  ASSERT_OK(client.publish(Event().set_payload("\xff\xfe")));
  EXPECT_THAT(journal.await(1), ElementsAre("\xff\xfe"));
}

TEST_F(ClientTest, LetsAHandlerPublishAndChangeSubscriptionsWithoutWaiting) {
  ASSERT_OK(client.subscribe("n < 9", [&](EventView /*event*/) {
    journal.add(outcome(client.flush()));
    EXPECT_OK(client.unsubscribe(Subscription{1}));
    EXPECT_OK(client.subscribe("("));
    EXPECT_OK(client.publish(Event{{"n", 9}}));
  }));
  ASSERT_OK(client.subscribe("n = 9", journal.handler()));
  publish(client, {1, 2, 3});
  EXPECT_THAT(journal.await(3), UnorderedElementsAre(HasSubstr("cannot wait"), HasSubstr("refused: column 2"), "9"));
}

TEST_F(ClientTest, NeverRunsAHandlerThatWasUnsubscribedBeforeItsSubscribeWasSent) {
  ASSERT_OK(client.subscribe("n = 1", [&](EventView /*event*/) {
    EXPECT_OK(client.subscribe("FALSE"));
    EXPECT_OK(client.unsubscribe(client.subscribe("", journal.handler("late")).value()));
    journal.add("changed");
  }));
  Client flood = connect(server.address());
  for (int n = 1; n < 50'000; ++n) ASSERT_OK(flood.publish(Event{{"n", n}}));
  ASSERT_OK(client.subscribe("n = 0", journal.handler()));
  publish(flood, {0});
  EXPECT_THAT(journal.await(2), ElementsAre("changed", "0"));
}

TEST_F(ClientTest, KeepsTheOrderOfEachKeyWhileThreadsShareAClient) {
  constexpr int keys = 4;
  constexpr int each = 20'000;
  std::map<std::int64_t, std::int64_t> last;
  ASSERT_OK(client.subscribe("", [&](EventView event) {
    EXPECT_EQ(event["n"].integer(), ++last[event["key"].integer()]);
    if (event["n"].integer() == each) journal.add("done");
  }));
  Client publisher = Client::connect({.servers = {server.address()}, .ordering = Ordering::by("key")}).value();
  std::vector<std::jthread> threads;
  threads.reserve(keys);
  for (int key = 0; key < keys; ++key) {
    threads.emplace_back([&, key] {
      for (int n = 1; n <= each; ++n) publisher.publish(Event{{"key", key}, {"n", n}}).value();
    });
  }
  EXPECT_EQ(journal.await(keys).size(), std::size_t{keys});
}

TEST_F(ClientTest, SendsWhatIsQueuedBeforeItIsDestroyed) {
  ASSERT_OK(client.subscribe("", journal.handler()));
  ASSERT_OK(connect(server.address()).publish(Event{{"n", 1}}));
  EXPECT_THAT(journal.await(1), ElementsAre("1"));
}

TEST_F(ClientTest, FailsEveryCallOnceClosed) {
  client.close();
  EXPECT_THAT(outcome(client.subscribe("")), HasSubstr("closed"));
  EXPECT_THAT(outcome(client.publish(Event())), HasSubstr("closed"));
  EXPECT_THAT(outcome(client.status()), HasSubstr("closed"));
}

}  // namespace
}  // namespace streamhub
