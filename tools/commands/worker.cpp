#include "tools/commands/commands.hpp"
#include "tools/server/run_member.hpp"

namespace streamhub::tools {
namespace {

class Worker final : public Command {
 public:
  Usage usage() override {
    Usage usage{"worker", "Run slices for a cluster", "streamhub worker --zookeeper 127.0.0.1:2181 --name w1"};
    flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    const auto process = RoleProcess::start(flags_, manager::Role::worker);
    return process ? run_member(**process, std::nullopt, {}) : process.error();
  }

 private:
  RoleFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_worker_command() { return std::make_unique<Worker>(); }

}  // namespace streamhub::tools
