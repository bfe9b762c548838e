#include "operators/access_point/access_point.hpp"

#include "common/archive.hpp"

namespace streamhub::operators {
namespace {

/// Chooses the partition of a new subscription, and notes the end of an old one. Any partition gives the same
/// matches, so a plug-in that cannot make its state holds nothing up.
std::uint16_t partition_for(const Change& change, cluster::Clustering* clustering, std::uint16_t partitions) {
  if (clustering == nullptr) return change.partition.value_or(static_cast<std::uint64_t>(change.id) % partitions);
  if (!change.partition) return clustering->place(change.id, *change.filter);
  if (!change.filter) clustering->release(*change.partition);
  return *change.partition;
}

}  // namespace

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
  for (const engine::Delivery& delivery : run) {
    if (const auto* changes = delivery.as<Changes>()) {
      partition(*changes, out);
    } else {
      release(*delivery.as<Refusals>(), delivery.from);
    }
  }
}

void AccessPoint::partition(const Changes& batch, engine::Emitter& out) {
  const auto clustering = clustering_of(batch.channel);
  std::map<std::uint16_t, std::shared_ptr<Changes>> parts;
  for (const Change& change : batch.changes) {
    std::shared_ptr<Changes>& part =
        parts[partition_for(change, clustering ? *clustering : nullptr, topology_.slices().m)];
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

void AccessPoint::release(const Refusals& refusals, engine::SliceId m_slice) {
  const std::uint16_t partition = topology_.partition_of(m_slice);
  if (m_slice.index != topology_.m_index(partition, 0)) return;  // every replica reports the same
  const auto clustering = clustering_of(refusals.channel);
  for (std::size_t released = 0; clustering && released < refusals.count; ++released) (*clustering)->release(partition);
}

Result<cluster::Clustering*> AccessPoint::clustering_of(std::string_view channel) {
  const std::string key(topology_.lists(channel) ? channel : "");
  if (const auto known = clusterings_.find(key); known != clusterings_.end()) return known->second.get();
  auto made = cluster::make_clustering(topology_.channel(channel).clustering, topology_.slices().m);
  if (!made) return made.error();
  return (clusterings_[key] = std::move(*made)).get();
}

void AccessPoint::save(OutputArchive& archive) const {
  archive << std::uint64_t{clusterings_.size()};
  for (const auto& [channel, clustering] : clusterings_) {
    archive << channel;
    clustering->save(archive);
  }
}

Result<> AccessPoint::load(InputArchive& archive) {
  for (auto count = streamhub::load<std::uint64_t>(archive); count > 0; --count) {
    const auto clustering = clustering_of(streamhub::load<std::string>(archive));
    if (!clustering) return clustering.error();
    STREAMHUB_TRY((*clustering)->load(archive));
  }
  return {};
}

}  // namespace streamhub::operators
