#pragma once

#include "libcluster/event_space.hpp"
#include "libcluster/scheme.hpp"

namespace streamhub::cluster {

/// Event space partitioning. Each dimension is cut into one domain per partition, and a filter goes to the domain
/// that holds it in its first attribute, in lexicographic order. An equality lies in one domain while a range may
/// span several, so equalities come first.
class Esp final : public Scheme {
 public:
  static constexpr std::string_view scheme_name = "esp";

  [[nodiscard]] std::string_view name() const override { return scheme_name; }
  std::optional<std::uint16_t> prefer(filter::SubscriptionId id, std::string_view filter,
                                      const Balance& balance) override;
  void save(OutputArchive& archive) const override;
  Result<> load(InputArchive& archive) override;

 private:
  EventSpace space_;
};

}  // namespace streamhub::cluster
