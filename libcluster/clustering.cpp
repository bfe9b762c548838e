#include "libcluster/clustering.hpp"

namespace streamhub::cluster {
namespace {

class HashClustering final : public Clustering {
 public:
  explicit HashClustering(std::uint16_t partitions) : partitions_(partitions) {}

  std::uint16_t place(filter::SubscriptionId id, std::string_view /*filter*/) override {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return static_cast<std::uint16_t>((((static_cast<std::uint64_t>(id) * golden_ratio) >> 32U) * partitions_) >> 32U);
  }

 private:
  std::uint16_t partitions_;
};

}  // namespace

Result<std::unique_ptr<Clustering>> make_clustering(std::string_view name, std::uint16_t partitions) {
  if (name == "hash") return {std::make_unique<HashClustering>(partitions)};
  return bad_input("there is no clustering library {}; choose from hash", excerpt(name));
}

}  // namespace streamhub::cluster
