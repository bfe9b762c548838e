#pragma once

#include <cstdint>
#include <optional>

#include "client/options.hpp"
#include "tools/bench/ledger.hpp"
#include "tools/bench/load.hpp"

namespace streamhub::tools::bench {

struct TrialOptions {
  std::uint64_t connections = 1;
  std::uint64_t publishers = 1;
  double seconds = 5;
  /// Of all publishers together. Without it, they go as fast as the subscribers read.
  std::optional<double> rate;
  /// Also gather the delays in intervals of this many seconds.
  std::optional<double> timeline;
};

/// The times run from the first publication to the last notification, but for `subscribe_seconds`.
struct Measurement {
  Totals totals;
  double subscribe_seconds = 0;
  double seconds = 0;
  double client_cpu_seconds = 0;
  double server_cpu_seconds = 0;
  std::int64_t server_memory_bytes = 0;
};

/// Subscribes, publishes for the given time and waits for every notification. Fails if one is missing or extra.
Result<Measurement> run_trial(const Load& load, const TrialOptions& options, const ClientOptions& client_options);

}  // namespace streamhub::tools::bench
