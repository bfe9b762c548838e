#pragma once

#include <future>
#include <list>
#include <optional>
#include <thread>

#include "common/net/stream.hpp"

namespace streamhub {

/// A TCP relay on loopback whose connections a test can cut or freeze.
class Relay {
 public:
  explicit Relay(const std::string& target)
      : target_(net::Address::parse(target).value()),
        listener_(net::Listener::open(loop_, {"127.0.0.1", 0}, true).value()) {
    address_ = listener_.address().to_string();
    listener_.accept([this](Result<net::Stream> client) { join(std::move(*client)); });
    thread_ = std::jthread([this] { loop_.run(); });
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { loop_.stop(); }

  [[nodiscard]] const std::string& address() const { return address_; }

  void cut() {
    on_loop([this] { pairs_.clear(); });
  }

  /// The present connections stay open, and carry nothing more.
  void freeze() {
    on_loop([this] {
      for (Pair& pair : pairs_) pair.frozen = true;
    });
  }

 private:
  struct Pair {
    std::optional<net::Stream> client;
    std::optional<net::Stream> server;
    bool connected = false;
    bool frozen = false;
  };

  void join(net::Stream client) {
    const auto pair = pairs_.emplace(pairs_.end());
    const auto side = [this, pair](std::optional<net::Stream>& other) {
      return net::Stream::Callbacks{.on_read =
                                        [pair, &other](std::string_view bytes) {
                                          if (!pair->frozen) other->write(std::string(bytes));
                                        },
                                    .on_writable =
                                        [pair, &other] {
                                          if (!std::exchange(pair->connected, true)) pair->server->read();
                                          other->read();
                                        },
                                    .on_end =
                                        [this, pair](const Error&) {
                                          if (!pair->frozen) pairs_.erase(pair);
                                        }};
    };
    pair->client.emplace(std::move(client)).set_callbacks(side(pair->server));
    pair->server.emplace(net::Stream::connect(loop_, target_, side(pair->client)));
  }

  void on_loop(const std::function<void()>& action) {
    const auto task = std::make_shared<std::packaged_task<void()>>(action);
    std::future<void> done = task->get_future();
    loop_.post([task] { (*task)(); });
    done.get();
  }

  net::Address target_;
  std::string address_;
  net::EventLoop loop_;
  net::Listener listener_;
  std::list<Pair> pairs_;
  std::jthread thread_;
};

}  // namespace streamhub
