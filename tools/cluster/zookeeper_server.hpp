#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/net/address.hpp"

namespace streamhub::tools {

/// How to run one ZooKeeper server on loopback.
struct ZooKeeperServer {
  /// Finds Java and ZooKeeper, or says what to install. Picks a free port, and writes a configuration into the folder,
  /// which also gets the data.
  static Result<ZooKeeperServer> prepare(const std::filesystem::path& folder);

  /// Whether it takes requests. Waits a moment at most.
  [[nodiscard]] bool answers() const;

  net::Address address;
  std::vector<std::string> command;
};

}  // namespace streamhub::tools
