#pragma once

#include <functional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "common/net/stream.hpp"
#include "operators/dccp/dccp.hpp"

namespace streamhub::operators {

/// The native protocol's door to a DCCP: it moves bytes between sockets and sessions, and decides nothing.
class TcpDoor {
 public:
  /// `stir` is called when the DCCP may have something new to do.
  TcpDoor(Dccp& dccp, std::function<void()> stir) : dccp_(dccp), stir_(std::move(stir)) {}

  /// Takes what a listener gives.
  void admit(Result<net::Stream> accepted);

  /// Does for a connection whatever its session wants. Ids that are not this door's are ignored.
  void serve(ConnectionId connection);

 private:
  struct Connection {
    net::Stream stream;
    bool logged = false;
  };

  void close(ConnectionId connection);

  Dccp& dccp_;
  std::function<void()> stir_;
  boost::unordered_flat_map<ConnectionId, Connection> connections_;
};

}  // namespace streamhub::operators
