#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>

#include "client/client.hpp"
#include "common/net/event_loop.hpp"
#include "libfilter/event/json.hpp"
#include "tools/cli/client_flags.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/process.hpp"
#include "tools/commands/commands.hpp"
#include "tools/input/subscription_file.hpp"

namespace streamhub::tools {
namespace {

/// Prints a client's notifications and gaps, on the client's thread, and stops the main thread's loop when done.
class Printer {
 public:
  Printer(const NamedFilters& named, std::uint64_t count, net::EventLoop& loop)
      : named_(named), left_(count), loop_(loop) {}

  void attach(ClientOptions& options) {
    options.on_notification = [this](const Notification& notification) { print(notification); };
    options.on_gap = [this](const Gap& gap) { print(gap); };
    options.on_disconnect = [this, remark = std::move(options.on_disconnect)](const Error& error) {
      away_ = true;
      remark(error);
    };
    options.on_idle = [this] { flush(); };
    options.on_failure = [this](const Error& error) {
      if (left_ > 0) failure_ = error;
      loop_.stop();
    };
  }

  /// A connection that broke before any filter was active leaves no gap to say that it is back.
  void on_subscribed() { away_ = false; }

  /// Whether anything was printed since the last call, or is being printed now. Being without a server is
  /// not idleness either.
  bool take_activity() { return active_.exchange(false) || printing_ || away_; }

  /// Once the client is closed.
  Result<ExitStatus> finish() {
    STREAMHUB_TRY(output_.flush());
    if (failure_) return *failure_;
    return saw_gap_ ? ExitStatus::gap : ExitStatus::done;
  }

 private:
  void print(const Notification& notification) {
    if (left_ == 0) return;
    --left_;
    printing_.store(true, std::memory_order_relaxed);
    matched_.assign(notification.matched.begin(), notification.matched.end());
    std::ranges::sort(matched_);
    std::string& out = output_.buffer();
    out += R"({"matched":[)";
    for (const Subscription subscription : matched_) {
      const std::size_t index = static_cast<std::size_t>(subscription) - 1;
      if (index >= named_.filters.size()) continue;
      if (out.back() != '[') out += ',';
      out += named_.filters[index].id;
    }
    out += R"(],"event":)";
    append_json(out, notification.event.attributes());
    out += "}\n";
    std::ignore = output_.commit();
  }

  void print(const Gap& gap) {
    away_ = false;
    if (left_ == 0) return;
    saw_gap_ = true;
    Event notice;
    notice.begin_object("gap")
        .add("reason", gap.reason)
        .add("seconds", std::round(to_seconds(gap.duration) * 1000) / 1000)
        .end();
    output_.buffer() += notice.view().json() + "\n";
  }

  void flush() {
    if (!output_.flush() || output_.closed() || left_ == 0) loop_.stop();
    if (printing_) active_ = true;
    printing_ = false;
  }

  const NamedFilters& named_;
  std::uint64_t left_;
  net::EventLoop& loop_;
  Output output_;
  std::vector<Subscription> matched_;
  std::optional<Error> failure_;
  bool saw_gap_ = false;
  std::atomic<bool> printing_ = false;
  std::atomic<bool> away_ = false;
  std::atomic<bool> active_ = false;
};

/// Idleness is counted in ticks, so that a process that was suspended first reads what has arrived meanwhile.
void stop_when_idle(net::EventLoop& loop, net::Timer& timer, Printer& printer, Duration idle, int quiet_ticks = 0) {
  constexpr int ticks = 20;
  if (quiet_ticks == ticks) {
    loop.stop();
    return;
  }
  timer.start(idle / ticks, [&, idle, quiet_ticks] {
    stop_when_idle(loop, timer, printer, idle, printer.take_activity() ? 0 : quiet_ticks + 1);
  });
}

Result<> subscribe(Client& client, NamedFilters& named) {
  std::vector<Client::Request> requests;
  requests.reserve(named.filters.size());
  for (NamedFilter& filter : named.filters) requests.push_back({std::move(filter.filter)});
  const std::vector<Result<Subscription>> outcomes = client.subscribe_all(std::move(requests));
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    if (!outcomes[index]) return outcomes[index].error().at(named.place(index));
  }
  return {};
}

class Sub final : public Command {
 public:
  Usage usage() override {
    Usage usage{"sub",
                "Subscribe, and print notifications as JSON Lines",
                R"(streamhub sub "symbol = 'SAP' AND price > 90")",
                {
                    {"FILTER", &filters_, R"(Filters; they get the ids "1", "2" and so on)"},
                    {.name = "--from",
                     .target = &from_,
                     .help = R"(Read filters from lines of {"id": …, "filter": …})",
                     .value_name = "FILE",
                     .excludes = {"FILTER"}},
                    {.name = "--count",
                     .target = &count_,
                     .help = "End after this many notifications",
                     .value_name = "N",
                     .positive = true},
                    {.name = "--idle",
                     .target = &idle_seconds_,
                     .help = "End after this long without a notification",
                     .value_name = "SECONDS",
                     .positive = true},
                    {"--on-slow", &on_slow_, "When this reader lags: spill to the server's disk, or block publishers",
                     "spill|block"},
                }};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    if (!from_ && filters_.empty()) return bad_input("give a filter, or --from FILE; the filter '' matches everything");
    auto named = from_ ? NamedFilters::from_file(*from_) : NamedFilters::from_arguments(filters_);
    if (!named) return named.error();
    if (named->filters.empty()) return bad_input("{}: the file has no subscriptions", named->file);
    auto options = client_flags_.options();
    if (!options) return options.error();
    if (on_slow_ != "spill" && on_slow_ != "block")
      return bad_input("--on-slow: expected spill or block, found {}", excerpt(on_slow_));
    options->on_slow = on_slow_ == "block" ? SlowPolicy::block : SlowPolicy::spill;

    net::EventLoop loop;
    Printer printer(*named, count_.value_or(UINT64_MAX), loop);
    printer.attach(*options);
    auto client = Client::connect(std::move(*options));
    if (!client) return client.error();
    STREAMHUB_TRY(subscribe(*client, *named));
    printer.on_subscribed();

    net::Timer timer(loop);
    if (idle_seconds_) stop_when_idle(loop, timer, printer, from_seconds(*idle_seconds_));
    loop.on_termination([&] {
      give_up_after(std::chrono::seconds(5), "stopped before all output was read");
      loop.stop();
    });
    fmt::print(stderr, "ready\n");
    loop.run();
    client->close();
    return printer.finish();
  }

 private:
  ClientFlags client_flags_;
  std::vector<std::string> filters_;
  std::optional<std::string> from_;
  std::optional<std::uint64_t> count_;
  std::optional<double> idle_seconds_;
  std::string on_slow_ = "spill";
};

}  // namespace

std::unique_ptr<Command> make_sub_command() { return std::make_unique<Sub>(); }

}  // namespace streamhub::tools
