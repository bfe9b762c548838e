#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "operators/dccp/options.hpp"
#include "operators/topology.hpp"

namespace streamhub::tools {

/// The configuration file, as the modules' options. docs/configuration.md lists the keys.
struct Config {
  operators::TopologyOptions topology;
  operators::DccpOptions dccp;
  std::size_t threads = 0;
  Duration drain_timeout = std::chrono::seconds(10);
};

/// The error names every mistake, each on a line of its own with its place. `name` stands for the file there.
Result<Config> parse_config(std::string_view toml, const std::string& name);

/// The defaults, if there is no path.
Result<Config> load_config(const std::optional<std::string>& path);

}  // namespace streamhub::tools
