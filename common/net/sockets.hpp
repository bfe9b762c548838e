#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/text.hpp"

namespace streamhub::net {

enum class SocketId : std::uint64_t {};

/// The network, as logic sees it: connections that carry frames. Every call only queues something, and the owner hears
/// what came of it later, never inside the call. SocketPool does that with TCP, and the simulator with a seed.
class Sockets {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void on_accepted(SocketId /*socket*/) {}
    /// Something has arrived, though it may be only a part of a frame.
    virtual void on_heard(SocketId /*socket*/) {}
    /// The frame is valid during the call.
    virtual void on_frame(SocketId socket, std::string_view frame) = 0;
    /// The connection could not be made, or has ended. Not called after `close`.
    virtual void on_closed(SocketId socket) = 0;
  };

  /// A larger frame ends the connection. A stranger gets little memory until it is trusted.
  static constexpr std::size_t largest_frame = gibibyte;
  static constexpr std::size_t largest_from_stranger = 4 * mebibyte;

  virtual ~Sockets() = default;

  /// Closes every connection of the owner before. With no owner, connections are turned away.
  virtual void set_owner(Owner* owner) = 0;

  /// Frames may be sent at once.
  virtual SocketId dial(const std::string& address) = 0;
  virtual void trust(SocketId socket) = 0;
  virtual void send(SocketId socket, std::string_view frame) = 0;

  /// Frames that have not left yet are lost.
  virtual void close(SocketId socket) = 0;
};

}  // namespace streamhub::net
