#include <algorithm>

#include "client/client.hpp"
#include "tools/cli/client_flags.hpp"
#include "tools/cli/output.hpp"
#include "tools/commands/commands.hpp"

namespace streamhub::tools {
namespace {

std::uint64_t count_of(const Value& value) { return static_cast<std::uint64_t>(value.integer()); }

std::string holdings_of(const Value& slice) {
  if (slice["library"].is_null()) return "-";
  return fmt::format("{} of partition {}, in {}", format_count(count_of(slice["subscriptions"])),
                     count_of(slice["partition"]), slice["library"].text());
}

std::string as_table(EventView status) {
  std::string out =
      fmt::format("{} subscriptions, up for {:.0f} s\n\n{:<12} {:>4}\n",
                  format_count(count_of(status["subscriptions"])), status["uptime_seconds"].number(), "HOST", "CPU");
  for (const Value& host : status["hosts"].elements()) {
    out += fmt::format("{:<12} {:>3.0f}%\n", host["name"].text(), 100 * host["cpu"].number());
  }

  constexpr std::string_view row = "{:<8} {:<12} {:>12} {:>10} {:>10} {:>7}  {}\n";
  out += '\n' + fmt::format(row, "SLICE", "HOST", "BATCHES", "INPUT", "BUSY", "QUEUED", "HOLDS");
  for (const Value& slice : status["slices"].elements()) {
    out += fmt::format(row, slice["id"].text(), slice["host"].text(), format_count(count_of(slice["batches_in"])),
                       format_bytes(count_of(slice["bytes_in"])),
                       fmt::format("{:.3f} s", slice["busy_seconds"].number()), count_of(slice["queued"]), holdings_of(slice));
  }

  out += '\n';
  for (const auto& [name, value] : status["counters"].members()) {
    if (count_of(value) > 0) out += fmt::format("{:<24} {:>15}\n", name, format_count(count_of(value)));
  }
  return out;
}

class Status final : public Command {
 public:
  Usage usage() override {
    Usage usage{"status",
                "Show hosts, slices and counters",
                "streamhub status --json",
                {{"--json", &json_, "Print one JSON object"}}};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    auto options = client_flags_.options();
    if (!options) return options.error();
    auto client = Client::connect(std::move(*options));
    if (!client) return client.error();
    const auto json = client->status();
    if (!json) return json.error();
    const auto status = Event::from_json(*json, Limits::widest());
    if (!status) return failure("the server's status cannot be read: {}", status.error().message);

    Output output;
    output.buffer() = json_ ? status->view().json() + "\n" : as_table(*status);
    STREAMHUB_TRY(output.flush());
    return ExitStatus::done;
  }

 private:
  ClientFlags client_flags_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_status_command() { return std::make_unique<Status>(); }

}  // namespace streamhub::tools
