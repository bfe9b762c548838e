#pragma once

#include <cstddef>

#include "client/client.hpp"
#include "tools/bench/ledger.hpp"
#include "tools/bench/load.hpp"

namespace streamhub::tools::bench {

/// A client that holds one connection's share of the filters, and reports to the ledger all that it receives or loses.
Result<Client> connect_subscriber(ClientOptions options, const Load& load, std::size_t connection,
                                  std::size_t connections, Ledger& ledger);

}  // namespace streamhub::tools::bench
