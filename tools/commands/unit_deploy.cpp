// `unit deploy` and `unit stop`.

#include <filesystem>
#include <fstream>
#include <map>

#include "operators/units/deployment.hpp"
#include "tools/cli/client_flags.hpp"
#include "tools/commands/commands.hpp"
#include "tools/units/unit_client.hpp"

namespace streamhub::tools {
namespace {

using operators::units::largest_module;

Result<std::string> read_module(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string module(largest_module + 1, '\0');
  file.read(module.data(), static_cast<std::streamsize>(module.size()));
  if (!file.is_open() || file.bad()) return bad_input("cannot read {}: {}", excerpt(path, 400), system_message(errno));
  module.resize(static_cast<std::size_t>(file.gcount()));
  if (module.size() <= largest_module) return module;
  return bad_input("{} is over the limit of {} for a module", excerpt(path, 400), format_bytes(largest_module));
}

class UnitDeploy final : public Command {
 public:
  Usage usage() override {
    Usage usage{"unit deploy",
                "Run a WebAssembly module inside the server, in place of any of that name",
                R"(streamhub unit deploy spikes.wasm --arguments '{"percent": 5}')",
                {
                    {"FILE", &path_, "A module, as from unit build", "", true},
                    {"--name", &order_.name, "What it is called (default: as the file)", "NAME"},
                    {"--arguments", &order_.arguments, "A JSON object for its start", "JSON"},
                    {"--slice", &order_.slice, "The slice of units. Only units in one slice can call each other", "N"},
                    {"--template", &order_.is_template, "Do not run it, but let units start it as their child"},
                }};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    if (order_.is_template && order_.arguments != UnitOrder().arguments)
      return bad_input("a template takes no --arguments: the unit that starts it gives them");
    auto module = read_module(path_);
    if (!module) return module.error();
    order_.module = std::move(*module);
    if (order_.name.empty()) order_.name = std::filesystem::path(path_).stem();
    if (const Result<> named = operators::units::check_unit_name(order_.name); !named)
      return named.error().at("--name");
    auto client = client_flags_.connect();
    if (!client) return client.error();
    const auto serial = deploy_unit(*client, order_);
    if (!serial) return serial.error();
    const auto entry = await_start(*client, *serial, client_flags_.options()->timeout);
    if (!entry) return entry.error();

    const EventView unit = entry->view();
    const std::string_view state = unit["state"].text();
    if (state == "failed") return failure("{} has failed: {}", order_.name, unit["reason"].text());
    const std::map<std::string_view, std::string_view> words{
        {"running", "is running"}, {"template", "is a template"}, {"ended", "has run to its end"}};
    fmt::print(stderr, "{} {}, in the slice units:{}\n", order_.name,
               words.contains(state) ? words.at(state) : "has started, and its state is secret",
               unit["slice"].integer());
    return ExitStatus::done;
  }

 private:
  ClientFlags client_flags_;
  std::string path_;
  UnitOrder order_;
};

class UnitStop final : public Command {
 public:
  Usage usage() override {
    Usage usage{"unit stop",
                "End a unit and its children, and forget its module and its logs",
                "streamhub unit stop spikes",
                {{"NAME", &name_, "As it was deployed. An admin may name NAME@SERVICE", "", true}}};
    client_flags_.add_to(usage.flags);
    return usage;
  }

  Result<ExitStatus> run() override {
    auto client = client_flags_.connect();
    if (!client) return client.error();
    STREAMHUB_TRY(client->command({"unit", "stop", name_}));
    STREAMHUB_TRY(await_end(*client, name_, client_flags_.options()->timeout));
    fmt::print(stderr, "{} has been stopped\n", name_);
    return ExitStatus::done;
  }

 private:
  ClientFlags client_flags_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> make_unit_deploy_command() { return std::make_unique<UnitDeploy>(); }
std::unique_ptr<Command> make_unit_stop_command() { return std::make_unique<UnitStop>(); }

}  // namespace streamhub::tools
