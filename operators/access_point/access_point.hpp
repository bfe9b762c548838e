#pragma once

#include <map>
#include <memory>

#include "engine/handler.hpp"
#include "operators/batches.hpp"
#include "operators/topology.hpp"

namespace streamhub::operators {

/// The AP operator. A subscription goes to every replica of one partition of its channel's M operator, and a
/// publication to one replica of every partition.
class AccessPoint final : public engine::Handler {
 public:
  explicit AccessPoint(const Topology& topology) : topology_(topology) {}

  [[nodiscard]] engine::Access access(const engine::Delivery& delivery) const override;
  void read(std::span<const engine::Delivery> run, engine::Emitter& out) const override;
  void write(std::span<const engine::Delivery> run, engine::Emitter& out) override;

 private:
  void partition(const Changes& batch, engine::Emitter& out);
  cluster::Clustering& clustering_of(std::string_view channel);

  const Topology& topology_;
  std::map<const ChannelOptions*, std::unique_ptr<cluster::Clustering>> clusterings_;  // unlisted channels share one
};

}  // namespace streamhub::operators
