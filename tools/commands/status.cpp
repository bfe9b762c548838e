#include "tools/cli/client_flags.hpp"
#include "tools/cli/output.hpp"
#include "tools/cluster/operations.hpp"
#include "tools/cluster/status_table.hpp"
#include "tools/commands/commands.hpp"

namespace streamhub::tools {
namespace {

class Status final : public Command {
 public:
  Usage usage() override {
    Usage usage{"status",
                "Show hosts, slices, moves and counters",
                "streamhub status --json",
                {{"--json", &json_, "Print one JSON object"}}};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    auto client = client_flags_.connect();
    if (!client) return client.error();
    const auto status = read_status(*client);
    if (!status) return status.error();

    Output output;
    output.buffer() = json_ ? status->view().json() + "\n" : status_table(*status);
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
