#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "libfilter/library.hpp"

namespace streamhub::cluster {

/// Decides which partition of the M operator a new subscription goes to. The choice is recorded elsewhere, so it need
/// not be reproducible, and any choice gives the same matches. One thread at a time.
class Clustering {
 public:
  Clustering() = default;
  Clustering(const Clustering&) = delete;
  Clustering& operator=(const Clustering&) = delete;
  virtual ~Clustering() = default;

  /// The filter has not been checked yet, and may be of any scheme.
  virtual std::uint16_t place(filter::SubscriptionId id, std::string_view filter) = 0;
};

constexpr std::string_view default_clustering = "hash";

Result<std::unique_ptr<Clustering>> make_clustering(std::string_view name, std::uint16_t partitions);

}  // namespace streamhub::cluster
