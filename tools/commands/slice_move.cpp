#include "tools/cli/client_flags.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cluster/operations.hpp"
#include "tools/commands/commands.hpp"

namespace streamhub::tools {
namespace {

class SliceMove final : public Command {
 public:
  Usage usage() override {
    Usage usage{"slice move",
                "Move a slice to another worker, while traffic flows",
                "streamhub slice move m:3 w2 --wait",
                {
                    {"SLICE", &slice_, "As streamhub status names it", "", true},
                    {"HOST", &host_, "The worker that is to have it", "", true},
                    {"--wait", &wait_, "Return once it has moved, and print the move's figures"},
                    {"--stop-and-copy", &stop_and_copy_, "Stop an M slice while its state is copied, as a baseline"},
                }};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    auto client = client_flags_.connect();
    if (!client) return client.error();
    const auto move = start_move(*client, slice_, host_, stop_and_copy_);
    if (!move) return move.error();
    if (*move == 0) {
      fmt::print(stderr, "{} is on {} already\n", slice_, host_);
      return ExitStatus::done;
    }
    const auto record = wait_ ? follow(*client, *move) : Event{{"id", *move}, {"slice", slice_}, {"to", host_}};
    if (!record) return record.error();
    Output output;
    output.buffer() = record->view().json() + "\n";
    STREAMHUB_TRY(output.flush());
    return ExitStatus::done;
  }

 private:
  static Result<Event> follow(Client& client, std::uint64_t move) {
    StatusLine line;
    return wait_for_move(client, move, [&](const std::string& progress) { line.show(progress); });
  }

  ClientFlags client_flags_;
  std::string slice_;
  std::string host_;
  bool wait_ = false;
  bool stop_and_copy_ = false;
};

}  // namespace

std::unique_ptr<Command> make_slice_move_command() { return std::make_unique<SliceMove>(); }

}  // namespace streamhub::tools
