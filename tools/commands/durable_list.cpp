#include "tools/cli/client_flags.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/table.hpp"
#include "tools/cluster/durables.hpp"
#include "tools/commands/commands.hpp"

namespace streamhub::tools {
namespace {

std::string table_of(const std::map<std::string, Event>& durables) {
  std::vector<Row> rows{{"NAME", "DCCP", "STATE", "CHANNEL", "FILTERS", "PENDING", "SIZE"}};
  for (const auto& [name, entry] : durables) {
    const EventView durable = entry.view();
    const auto count = [&](std::string_view field) { return static_cast<std::uint64_t>(durable[field].integer()); };
    Row& row = rows.emplace_back(Row{name, std::string(durable["dccp"].text()), std::string(durable["state"].text())});
    if (durable["channel"].is_null()) continue;
    row.insert(row.end(), {std::string(durable["channel"].text()), format_count(count("subscriptions")),
                           format_count(count("pending")), format_bytes(count("bytes"))});
  }
  return durables.empty() ? "" : laid_out(rows).substr(1);
}

class DurableList final : public Command {
 public:
  Usage usage() override {
    Usage usage{"durable list",
                "Show the durable subscribers",
                "streamhub durable list --json",
                {{"--json", &json_, "Print one JSON object for each"}}};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    auto client = client_flags_.connect();
    if (!client) return client.error();
    const auto durables = list_durables(*client, *client_flags_.options());
    if (!durables) return durables.error();
    if (durables->empty() && !json_) fmt::print(stderr, "there are no durable subscribers\n");
    std::string lines;
    for (const auto& [name, entry] : *durables) lines += entry.view().json() + "\n";
    return finish_with(json_ ? lines : table_of(*durables));
  }

 private:
  ClientFlags client_flags_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_durable_list_command() { return std::make_unique<DurableList>(); }

}  // namespace streamhub::tools
