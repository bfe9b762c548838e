#pragma once

#include <memory>
#include <string>

#include "common/net/event_loop.hpp"
#include "common/result.hpp"
#include "manager/coordination/store.hpp"

namespace streamhub::manager {

/// A Store on ZooKeeper's C client, for the loop's thread. `hosts` is "HOST:PORT[,HOST:PORT…]". It connects in the
/// background, and for as long as it lives. Destroying it ends its session, and so removes that session's nodes.
Result<std::unique_ptr<Store>> open_zookeeper(net::EventLoop& loop, const std::string& hosts, Duration session_timeout);

}  // namespace streamhub::manager
