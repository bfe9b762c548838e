#pragma once

#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "common/net/stream.hpp"
#include "operators/dccp/dccp_driver.hpp"

namespace streamhub::operators {

/// The native protocol's door to a DCCP: it moves bytes between sockets and sessions, and decides nothing.
class TcpDoor {
 public:
  TcpDoor(DccpDriver& driver, net::Listener listener);

  /// Does for a connection whatever its session wants. Ids that are not this door's are ignored.
  void serve(ConnectionId connection);

  void stop_accepting() { listener_.reset(); }

 private:
  struct Connection {
    net::Stream stream;
    bool logged = false;
  };

  void on_accept(net::Stream stream);
  void close(ConnectionId connection);

  DccpDriver& driver_;
  Dccp& dccp_;
  std::optional<net::Listener> listener_;
  boost::unordered_flat_map<ConnectionId, Connection> connections_;
};

}  // namespace streamhub::operators
