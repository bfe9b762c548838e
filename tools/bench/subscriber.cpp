#include "tools/bench/subscriber.hpp"

#include <memory>

#include "tools/bench/stamp.hpp"

namespace streamhub::tools::bench {
namespace {

/// The ledger's lock is taken once per read from the socket, not once per notification.
void report_to(Ledger& ledger, std::size_t connection, ClientOptions& options) {
  const auto receipt = std::make_shared<Receipt>();
  options.on_notification = [receipt](const Notification& notification) {
    std::uint32_t checksum = 0;
    for (const Subscription subscription : notification.matched) checksum += checksum_of(subscription);
    receipt->tally.add(notification.event.bytes().size(), notification.matched.size(), checksum);
    if (const auto stamp = Stamp::of(notification.event)) {
      const Time now = Clock::now();
      receipt->delays.push_back({now - stamp->due, now - stamp->sent, stamp->due});
    }
  };
  options.on_idle = [receipt, connection, &ledger] {
    ledger.receive(connection, *receipt);
    receipt->tally = {};
    receipt->delays.clear();
  };
  options.on_gap = [&ledger](const Gap& gap) { ledger.fail(failure("notifications were lost: {}", gap.reason)); };
  options.on_failure = [&ledger](const Error& error) { ledger.fail(error); };
}

}  // namespace

Result<Client> connect_subscriber(ClientOptions options, const Load& load, std::size_t connection,
                                  std::size_t connections, Ledger& ledger) {
  report_to(ledger, connection, options);
  auto client = Client::connect(std::move(options));
  if (!client) return client;

  std::vector<Client::Request> requests;
  for (std::size_t index = connection; index < load.filters.size(); index += connections) {
    requests.push_back({load.filters[index]});
  }
  for (std::size_t index = connection; const auto& subscription : client->subscribe_all(std::move(requests))) {
    if (!subscription) return subscription.error().at(load.place(index) + ": the server refuses it");
    index += connections;
  }
  return client;
}

}  // namespace streamhub::tools::bench
