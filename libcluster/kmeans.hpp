#pragma once

#include <cstdint>
#include <vector>

#include "libcluster/event_space.hpp"
#include "libcluster/scheme.hpp"

namespace streamhub::cluster {

/// Sequential k-means, with one mean per partition. A filter goes to the nearest mean that has room, and draws that
/// mean towards itself. The first filters seed the means.
class KMeans final : public Scheme {
 public:
  static constexpr std::string_view scheme_name = "kmeans";

  [[nodiscard]] std::string_view name() const override { return scheme_name; }
  std::optional<std::uint16_t> prefer(filter::SubscriptionId id, std::string_view filter,
                                      const Balance& balance) override;
  void save(OutputArchive& archive) const override;
  Result<> load(InputArchive& archive) override;

 private:
  using Position = std::vector<double>;

  struct Mean {
    Position position;
    std::uint64_t members = 0;

    [[nodiscard]] double squared_distance(const Position& other) const;
    void absorb(const Position& other);
  };

  [[nodiscard]] std::uint16_t nearest_with_room(const Position& position, const Balance& balance) const;

  EventSpace space_;
  std::vector<Mean> means_;  // by partition
};

}  // namespace streamhub::cluster
