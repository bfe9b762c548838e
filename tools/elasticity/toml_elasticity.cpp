#include "tools/elasticity/toml_elasticity.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "tools/elasticity/settings.hpp"

namespace streamhub::tools::settings {
namespace {

Setter cores(double& target) {
  return [&target](const toml::node& node) -> Result<> {
    target = node.is_number() ? node.value_or(0.0) : 0;
    return target >= 0.001 && target <= 4096 ? Result<>() : bad_input("expected a number of cores from 0.001 to 4096");
  };
}

Setter command(std::vector<std::string>& target, const std::string& config_file) {
  return [&target, &config_file](const toml::node& node) -> Result<> {
    if (!node.is_array() || !node.is_homogeneous(toml::node_type::string))
      return bad_input(
          R"(expected a program and its arguments, such as ["./start-host", "{{name}}"]; there is no shell)");
    for (const toml::node& word : *node.as_array()) target.push_back(word.value_or(std::string()));
    if (target.front().find('/') != std::string::npos)
      target.front() = "." / std::filesystem::path(config_file).parent_path() / target.front();
    return {};
  };
}

Setter setting(manager::Policy& policy, const manager::Setting& which) {
  return [&policy, &which](const toml::node& node) -> Result<> {
    std::string written = node.value_or(std::string());
    if (node.is_number()) written = fmt::to_string(node.value_or(0.0));
    if (node.is_boolean()) written = fmt::to_string(node.value_or(false));
    const auto value = parse_setting(which, written);
    return value ? manager::assign(policy, which, *value) : value.error();
  };
}

/// A policy names one contradiction at a time. With those settings back at their defaults, it names the next.
void check_policy(Reader& reader, Reader::Section section, const ElasticityOptions& options) {
  manager::Overrides defaults;
  for (auto policy = manager::with_overrides(options.policy, defaults); !policy;
       policy = manager::with_overrides(options.policy, defaults)) {
    std::vector<std::string_view> named;
    for (const manager::Setting& one : manager::policy_settings()) {
      if (policy.error().message.find(one.name) == std::string::npos) continue;
      if (defaults.emplace(one.name, manager::value_of({}, one)).second) named.push_back(one.name);
    }
    check(!named.empty(), "a contradiction names its settings");
    reader.contradiction(section, named, "elasticity: " + policy.error().message);
  }
}

void check_provisioner(Reader& reader, Reader::Section section, const ElasticityOptions& options) {
  if (options.provisioner == "command" && (options.commands.start.empty() || options.commands.stop.empty()))
    reader.contradiction(section, {"provisioner"},
                         "elasticity: the provisioner command needs command.start and command.stop");
  if (options.provisioner == "kubernetes" && options.kubernetes.stateful_set.empty())
    reader.contradiction(section, {"provisioner"},
                         "elasticity: the provisioner kubernetes needs kubernetes.stateful_set");
}

}  // namespace

Keys elasticity(Reader& reader, ElasticityOptions& options) {
  const std::string& config_file = reader.file();
  Keys keys{
      {"enabled", truth(options.enabled)},
      {"provisioner", text(options.provisioner, {"local", "command", "kubernetes"})},
      {"host_cores", cores(options.host_cores)},
      {"host_memory", size(options.host_memory, mebibyte)},
      {"host_network", size(options.host_network, kibibyte)},
      {"command", reader.table({
                      {"start", command(options.commands.start, config_file)},
                      {"stop", command(options.commands.stop, config_file)},
                  })},
      {"kubernetes", reader.table({
                         {"stateful_set", text(options.kubernetes.stateful_set)},
                         {"namespace", text(options.kubernetes.name_space)},
                         {"server", text(options.kubernetes.server)},
                         {"token_file", path(options.kubernetes.token_file, config_file)},
                         {"ca_file", path(options.kubernetes.ca_file, config_file)},
                     })},
  };
  for (const manager::Setting& one : manager::policy_settings()) keys[one.name] = setting(options.policy, one);
  return keys;
}

void check_elasticity(Reader& reader, Reader::Section section, const ElasticityOptions& options) {
  check_policy(reader, section, options);
  check_provisioner(reader, section, options);
}

}  // namespace streamhub::tools::settings
