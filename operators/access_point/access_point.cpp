#include "operators/access_point/access_point.hpp"

namespace streamhub::operators {

engine::Access AccessPoint::access(const engine::Delivery& delivery) const {
  return delivery.as<Publications>() != nullptr ? engine::Access::read : engine::Access::write;
}

void AccessPoint::read(std::span<const engine::Delivery> run, engine::Emitter& out) const {
  for (const engine::Delivery& delivery : run) {
    const Publications& publications = *delivery.as<Publications>();
    const engine::OperatorId m = topology_.m_of(publications.channel);
    for (std::uint16_t partition = 0; partition < topology_.slices().m; ++partition) {
      out.unicast(m, topology_.m_index(partition, static_cast<std::uint32_t>(publications.lane)), delivery.batch);
    }
  }
}

void AccessPoint::write(std::span<const engine::Delivery> run, engine::Emitter& out) {
  for (const engine::Delivery& delivery : run) partition(*delivery.as<Changes>(), out);
}

void AccessPoint::partition(const Changes& batch, engine::Emitter& out) {
  cluster::Clustering& clustering = clustering_of(batch.channel);
  std::map<std::uint16_t, std::shared_ptr<Changes>> parts;
  for (const Change& change : batch.changes) {
    std::shared_ptr<Changes>& part =
        parts[change.partition ? *change.partition : clustering.place(change.id, *change.filter)];
    if (!part) {
      part = std::make_shared<Changes>();
      part->ticket = batch.ticket;
      part->channel = batch.channel;
    }
    part->changes.push_back(change);
  }
  for (const auto& [partition, part] : parts) {
    for (std::uint16_t replica = 0; replica < topology_.slices().m_replicas; ++replica) {
      out.unicast(topology_.m_of(batch.channel), topology_.m_index(partition, replica), part);
    }
  }
}

cluster::Clustering& AccessPoint::clustering_of(std::string_view channel) {
  const ChannelOptions& options = topology_.channel(channel);
  std::unique_ptr<cluster::Clustering>& clustering = clusterings_[&options];
  if (!clustering) clustering = cluster::make_clustering(options.clustering, topology_.slices().m).value();
  return *clustering;
}

}  // namespace streamhub::operators
