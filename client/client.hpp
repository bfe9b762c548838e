#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/options.hpp"
#include "common/result.hpp"
#include "libfilter/event/event.hpp"
#include "libfilter/limits.hpp"

namespace streamhub {

/// A connection to StreamHub on one channel, for publishing, subscribing or both.
///
/// When the connection breaks, the client reconnects, subscribes again, reports a Gap, and resends what was not
/// acknowledged; the server drops the repeats.
///
/// Threads: any thread may call. Handlers and callbacks run one at a time on the client's own thread, and while one
/// runs nothing is read from the server. Inside them no call waits: changes take effect shortly after, `publish` fails
/// once far more than the window is unacknowledged, and `flush` and `status` fail. They must not throw, and must not
/// destroy the client.
class Client {
 public:
  /// The event is valid during the call only; `Event(view)` copies it.
  using Handler = std::function<void(EventView)>;

  struct Request {
    std::string filter;
    Handler handler;
  };

  /// Tries each server once, and fails if none accepts.
  static Result<Client> connect(ClientOptions options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;

  /// Waits up to the timeout for acknowledgements, then closes. Call `flush` first to learn how that went.
  ~Client();

  /// Returns once the subscription is active: every publication sent afterwards is matched against it.
  Result<Subscription> subscribe(std::string filter, Handler handler = {});

  /// Many subscriptions in few round trips. Each succeeds or fails alone.
  std::vector<Result<Subscription>> subscribe_all(std::vector<Request> requests);

  /// Each publication meets the old filter or the new, never both or neither. If refused, the old one stays.
  Result<> replace(Subscription subscription, std::string filter);

  /// Once this returns, the handler is not called again.
  Result<> unsubscribe(Subscription subscription);

  /// Queues a publication, and waits only while the window of unacknowledged ones is full.
  Result<> publish(EventView event);
  Result<> publish_json(std::string_view json);

  /// Waits until everything published so far is acknowledged.
  Result<> flush();

  /// How many publications are queued or under way. After a failure: how many may not have arrived.
  [[nodiscard]] std::uint64_t unacknowledged() const;

  /// The server's status, as a JSON object.
  Result<std::string> status() { return command({}); }

  /// An operator's command, such as {"move", "m:3", "w2"}; docs/protocol.md lists them. The answer is a JSON object.
  Result<std::string> command(std::vector<std::string> words);

  /// What the server accepts.
  [[nodiscard]] Limits limits() const;

  /// Closes at once, whatever is unacknowledged. Calls that wait on other threads return an error.
  void close();

 private:
  class Driver;
  explicit Client(std::unique_ptr<Driver> driver);

  std::unique_ptr<Driver> driver_;
};

}  // namespace streamhub
