#pragma once

#include <cstdint>
#include <string>

#include "client/client.hpp"
#include "tools/bench/ledger.hpp"
#include "tools/bench/load.hpp"
#include "tools/bench/stamp.hpp"

namespace streamhub::tools::bench {

/// Publishes a load's events round and round, entering each in the ledger. Both ways of running return once all are
/// acknowledged.
class Publisher {
 public:
  Publisher(Client client, const Load& load, std::uint64_t first_event, Ledger& ledger);

  /// As fast as the subscribers read. Only the first event of each burst is timed.
  Result<> run_closed_loop(Time end);

  /// On schedule, whatever the subscribers do. Every event is timed from when it was due, so a stall counts against
  /// each event that it holds up.
  Result<> run_open_loop(Time start, Time end, double per_second);

 private:
  EventView next_event();

  Client client_;
  const Load& load_;
  Ledger& ledger_;
  std::uint64_t next_;
  std::string stamped_;
};

}  // namespace streamhub::tools::bench
