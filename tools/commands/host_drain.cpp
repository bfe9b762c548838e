#include "tools/cli/client_flags.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cluster/operations.hpp"
#include "tools/commands/commands.hpp"

namespace streamhub::tools {
namespace {

class HostDrain final : public Command {
 public:
  Usage usage() override {
    Usage usage{"host drain",
                "Move every slice off a worker, or every client off a DCCP, which then ends",
                "streamhub host drain w2 --wait",
                {
                    {"HOST", &host_, "As streamhub status names it", "", true},
                    {"--wait", &wait_, "Return once it can be stopped without harm"},
                }};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    auto client = client_flags_.connect();
    if (!client) return client.error();
    STREAMHUB_TRY(client->command({"drain", host_}));
    if (wait_) {
      StatusLine line;
      STREAMHUB_TRY(wait_for_drain(*client, host_, [&](const std::string& progress) { line.show(progress); }));
    }
    fmt::print(stderr, "{} is {}\n", host_, wait_ ? "drained" : "draining");
    return ExitStatus::done;
  }

 private:
  ClientFlags client_flags_;
  std::string host_;
  bool wait_ = false;
};

}  // namespace

std::unique_ptr<Command> make_host_drain_command() { return std::make_unique<HostDrain>(); }

}  // namespace streamhub::tools
