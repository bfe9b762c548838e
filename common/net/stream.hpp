#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/net/address.hpp"
#include "common/net/event_loop.hpp"

namespace streamhub::net {

/// A TCP connection, with at most one read and one write under way. Destroying it closes it, and no callback runs
/// afterwards; a callback may do so itself.
class Stream {
 public:
  struct Callbacks {
    /// The bytes are valid until the next `read`.
    std::function<void(std::string_view)> on_read;
    /// The connection is made, or a write is done.
    std::function<void()> on_writable;
    /// The connection could not be made, broke, or was closed by the peer.
    std::function<void(const Error&)> on_end;
  };

  struct State;

  static Stream connect(EventLoop& loop, const Address& address, Callbacks callbacks);
  explicit Stream(std::shared_ptr<State> state);
  Stream(Stream&&) noexcept = default;
  Stream& operator=(Stream&&) = delete;
  ~Stream();

  /// For a stream that a Listener accepted.
  void set_callbacks(Callbacks callbacks);

  /// Does nothing if a read is under way.
  void read();

  [[nodiscard]] bool is_writable() const;
  void write(std::string bytes);

  /// Tells the peer that nothing more will come. Reading goes on.
  void end_writing();

  [[nodiscard]] std::string peer() const;

 private:
  std::shared_ptr<State> state_;
};

class Listener {
 public:
  using OnAccept = std::function<void(Result<Stream>)>;

  /// Port 0 picks a free one. With `loopback_only`, any other address is bad input.
  static Result<Listener> open(EventLoop& loop, const Address& address, bool loopback_only);
  Listener(Listener&&) noexcept = default;
  Listener& operator=(Listener&&) = delete;
  ~Listener();

  /// Accepts until destroyed. After an error, such as running out of files, it rests a moment and goes on.
  void accept(OnAccept on_accept);

  [[nodiscard]] Address address() const;

 private:
  struct State;
  explicit Listener(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace streamhub::net
