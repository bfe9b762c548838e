#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

#include "client/client.hpp"

namespace streamhub {

/// What a client's callbacks were told, as lines that a test can wait for.
class Journal {
 public:
  using Lines = std::vector<std::string>;

  void add(std::string line) {
    const std::scoped_lock lock(mutex_);
    lines_.push_back(std::move(line));
    changed_.notify_all();
  }

  /// Notes each event's "n" behind the label.
  Client::Handler handler(std::string label = {}) {
    return [this, label = std::move(label)](EventView event) { add(label + std::to_string(event["n"].integer())); };
  }

  ClientOptions options(const std::string& server) {
    return {.servers = {server},
            .on_gap = [this](const Gap&) { add("gap"); },
            .on_refusal = [this](Subscription, const Error& error) { add("refused: " + error.message); },
            .on_failure = [this](const Error& error) { add("failed: " + error.message); }};
  }

  /// All lines, once there are this many or the wait has lasted far too long.
  Lines await(std::size_t count) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::minutes(2), [&] { return lines_.size() >= count; });
    return lines_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Lines lines_;
};

inline Client connect(const std::string& server) { return Client::connect({.servers = {server}}).value(); }

inline void publish(Client& client, std::initializer_list<int> numbers) {
  for (const int n : numbers) client.publish(Event{{"n", n}}).value();
  client.flush().value();
}

inline std::int64_t subscriptions_at(Client& client) {
  return Event::from_json(client.status().value()).value().view()["subscriptions"].integer();
}

}  // namespace streamhub
