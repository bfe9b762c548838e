#include "tools/bench/trial.hpp"

#include <algorithm>
#include <ctime>
#include <thread>

#include "tools/bench/publisher.hpp"
#include "tools/bench/subscriber.hpp"
#include "tools/cluster/operations.hpp"

namespace streamhub::tools::bench {
namespace {

/// Summed over a cluster's workers and DCCPs.
struct ServerUsage {
  double cpu_seconds = 0;
  std::int64_t memory_bytes = 0;
};

Result<ServerUsage> server_usage(Client& client) {
  const auto status = read_status(client);
  if (!status) return status.error();
  ServerUsage usage;
  for (const std::string_view role : {"hosts", "dccps"}) {
    for (const Value& host : status->view()[role].elements()) {
      usage.cpu_seconds += host["cpu_seconds"].number();
      usage.memory_bytes += host["memory_bytes"].integer();
    }
  }
  return usage;
}

double own_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

class Trial {
 public:
  Trial(const Load& load, const Forecast& forecast, const TrialOptions& options, const ClientOptions& client_options)
      : load_(load),
        options_(options),
        client_options_(client_options),
        ledger_(load, forecast, options.connections,
                std::max<Duration>(client_options.timeout, std::chrono::seconds(1))) {}

  Result<Measurement> run() {
    STREAMHUB_TRY(connect_publishers());
    const Time first_subscription = Clock::now();
    STREAMHUB_TRY(connect_subscribers());
    const auto before = server_usage(subscribers_.front());
    if (!before) return before.error();

    const double own_cpu_before = own_cpu_seconds();
    const Time start = Clock::now();
    if (options_.timeline) ledger_.keep_timeline(start, from_seconds(*options_.timeline));
    publish(start);
    const auto totals = ledger_.settle();
    if (!totals) return totals.error();
    const Time end = Clock::now();

    const auto after = server_usage(subscribers_.front());
    if (!after) return after.error();
    return Measurement{.totals = *totals,
                       .subscribe_seconds = to_seconds(start - first_subscription),
                       .seconds = std::max(to_seconds(end - start), options_.seconds),
                       .client_cpu_seconds = own_cpu_seconds() - own_cpu_before,
                       .server_cpu_seconds = after->cpu_seconds - before->cpu_seconds,
                       .server_memory_bytes = after->memory_bytes};
  }

 private:
  Result<> connect_publishers() {
    for (std::size_t index = 0; index < options_.publishers; ++index) {
      auto client = Client::connect(client_options_);
      if (!client) return client.error();
      publishers_.emplace_back(std::move(*client), load_, index * load_.events.size() / options_.publishers, ledger_);
    }
    return {};
  }

  Result<> connect_subscribers() {
    for (std::size_t index = 0; index < options_.connections; ++index) {
      auto client = connect_subscriber(client_options_, load_, index, options_.connections, ledger_);
      if (!client) return client.error();
      subscribers_.push_back(std::move(*client));
    }
    return {};
  }

  void publish(Time start) {
    std::vector<std::jthread> threads;
    threads.reserve(publishers_.size());
    for (std::size_t index = 0; index < publishers_.size(); ++index) {
      threads.emplace_back([this, index, start] {
        if (const auto published = run_publisher(index, start); !published) ledger_.fail(published.error());
      });
    }
  }

  /// At a fixed rate the publishers take turns, so that the server sees even intervals.
  Result<> run_publisher(std::size_t index, Time start) {
    const Time end = start + from_seconds(options_.seconds);
    if (!options_.rate) return publishers_[index].run_closed_loop(end);
    const Time turn = start + from_seconds(std::min(options_.seconds, static_cast<double>(index) / *options_.rate));
    return publishers_[index].run_open_loop(turn, end, *options_.rate / static_cast<double>(publishers_.size()));
  }

  const Load& load_;
  const TrialOptions& options_;
  const ClientOptions& client_options_;
  Ledger ledger_;
  std::vector<Publisher> publishers_;
  std::vector<Client> subscribers_;
};

}  // namespace

Result<Measurement> run_trial(const Load& load, const TrialOptions& options, const ClientOptions& client_options) {
  const auto forecast = forecast_deliveries(load, options.connections);
  if (!forecast) return forecast.error();
  return Trial(load, *forecast, options, client_options).run();
}

}  // namespace streamhub::tools::bench
