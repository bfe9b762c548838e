#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "libcluster/balance.hpp"
#include "libcluster/scheme.hpp"

namespace streamhub::cluster {

/// Decides which partition of the M operator a new subscription goes to: the one that a scheme prefers, unless that
/// is full. The choice is recorded elsewhere, so it need not be reproducible, and any choice gives the same matches.
/// One thread at a time.
class Clustering {
 public:
  Clustering(std::unique_ptr<Scheme> scheme, std::uint16_t partitions)
      : scheme_(std::move(scheme)), balance_(std::vector<std::uint64_t>(partitions)) {}

  /// The filter has not been checked yet, and may be of any scheme.
  std::uint16_t place(filter::SubscriptionId id, std::string_view filter);

  /// A subscription that was placed there has ended, or was refused.
  void release(std::uint16_t partition) { balance_.remove(partition); }

  [[nodiscard]] std::span<const std::uint64_t> sizes() const { return balance_.sizes(); }

  void save(boost::archive::binary_oarchive& archive) const;

  /// Fills a new clustering from one of the same scheme and number of partitions. After a failure, discard it.
  Result<> load(boost::archive::binary_iarchive& archive);

 private:
  std::unique_ptr<Scheme> scheme_;
  Balance balance_;
};

constexpr std::string_view default_clustering = "hash";

/// The built-in schemes.
std::vector<std::string_view> clustering_names();

/// Takes one of those names, or the path of a plug-in.
Result<std::unique_ptr<Clustering>> make_clustering(std::string_view name, std::uint16_t partitions);

}  // namespace streamhub::cluster
