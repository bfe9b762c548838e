#include <set>

#include "client/backoff.hpp"
#include "tests/client/journal.hpp"
#include "tests/support/relay.hpp"
#include "tests/support/results.hpp"
#include "tools/cli/process.hpp"
#include "tools/server/server.hpp"

namespace streamhub {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using tools::Server;

Server start_with(const operators::DccpOptions& dccp, const std::string& address = "127.0.0.1:0") {
  tools::ServerOptions options;
  options.config.dccp = dccp;
  options.listen = address;
  return Server::start(options).value();
}

TEST(Reconnect, AFirstConnectionTriesEachServerOnce) {
  const Server server = Server::start().value();
  const std::string gone = Server::start().value().address();
  EXPECT_THAT(outcome(Client::connect({.servers = {gone}, .timeout = 1h})), HasSubstr(gone + ": Connection refused"));
  EXPECT_OK(Client::connect({.servers = {gone, server.address()}}));
}

TEST(Reconnect, APublisherLosesAndRepeatsNothing) {
  constexpr int total = 60'000;
  const Server server = start_with({.publisher_window = 64 * kibibyte});
  Journal journal;
  Client subscriber = Client::connect(journal.options(server.address())).value();
  ASSERT_OK(subscriber.subscribe("", journal.handler()));

  Relay relay(server.address());
  Client publisher = connect(relay.address());
  Journal::Lines expected;
  for (int n = 0; n < total; ++n) {
    ASSERT_OK(publisher.publish(Event{{"n", n}}));
    expected.push_back(std::to_string(n));
    if (n % 5000 == 4999) relay.cut();
  }
  ASSERT_OK(publisher.flush());
  EXPECT_TRUE(journal.await(total) == expected);
}

TEST(Reconnect, AfterARestartTheLatestFiltersHoldAndTheGapIsReported) {
  std::optional<Server> server = Server::start().value();
  const std::string address = server->address();
  Journal journal;
  Client client = Client::connect(journal.options(address)).value();
  ASSERT_OK(client.replace(client.subscribe("n = 1", journal.handler()).value(), "n = 2"));
  ASSERT_OK(client.unsubscribe(client.subscribe("n = 3", journal.handler()).value()));

  server.reset();
  server = start_with({}, address);
  EXPECT_THAT(journal.await(1), ElementsAre("gap"));
  publish(client, {1, 3, 2});
  EXPECT_THAT(journal.await(2), ElementsAre("gap", "2"));
}

TEST(Reconnect, MissedHeartbeatsRevealADeadConnection) {
  const Server server = start_with({.heartbeat = 200ms});
  Relay relay(server.address());
  Journal journal;
  Client client = Client::connect(journal.options(relay.address())).value();
  ASSERT_OK(client.subscribe("", journal.handler()));
  relay.freeze();
  EXPECT_EQ(journal.await(1).at(0), "gap");
  while (subscriptions_at(client) != 1) std::this_thread::yield();  // the server drops the frozen connection's
}

TEST(Reconnect, GivesUpAfterTheTimeoutAndSaysSo) {
  std::optional<Server> server = Server::start().value();
  Journal journal;
  ClientOptions options = journal.options(server->address());
  options.timeout = 100ms;
  Client client = Client::connect(options).value();
  ASSERT_OK(client.subscribe(""));
  server.reset();
  EXPECT_THAT(journal.await(2), ElementsAre("gap", HasSubstr("failed: no server for 0.1 s")));
  EXPECT_THAT(outcome(client.publish(Event())), HasSubstr("no server"));
}

TEST(Reconnect, AThousandClientsComeBackAtOnce) {
  constexpr std::size_t crowd = 1000;
  tools::raise_open_file_limit();
  std::optional<Server> server = Server::start().value();
  const std::string address = server->address();
  Journal journal;
  std::vector<Client> clients;
  clients.reserve(crowd);
  while (clients.size() < crowd) {
    Client& client = clients.emplace_back(Client::connect(journal.options(address)).value());
    client.subscribe_all({{"n = 1", journal.handler()}, {"n = 2"}, {"n = 3"}});
  }
  server.reset();
  server = start_with({}, address);
  ASSERT_EQ(std::ranges::count(journal.await(crowd), "gap"), crowd);
  EXPECT_EQ(subscriptions_at(clients.front()), 3 * std::ssize(clients));
  publish(clients.front(), {1});
  EXPECT_EQ(std::ranges::count(journal.await(2 * crowd), "1"), crowd);
}

TEST(Backoff, SpreadsClientsOutBelowACeiling) {
  std::set<Duration> first_pauses;
  for (std::uint32_t seed = 1; seed <= 100; ++seed) {
    client::Backoff backoff(seed * 7919);
    first_pauses.insert(backoff.next());
    for (int attempt = 0; attempt < 50; ++attempt) ASSERT_LE(backoff.next(), client::Backoff::last_ceiling);
  }
  EXPECT_GT(first_pauses.size(), 90U);
  EXPECT_LE(*first_pauses.rbegin(), client::Backoff::first_ceiling);
}

}  // namespace
}  // namespace streamhub
