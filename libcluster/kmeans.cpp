#include "libcluster/kmeans.hpp"

#include <algorithm>
#include <limits>

#include <boost/serialization/vector.hpp>

namespace streamhub::cluster {
namespace {

/// Filters with the same equality share a predicate and see the same events, while two near ranges only overlap. So
/// the means should part along an equality before they part along any range.
constexpr double equality_weight = 32;

/// A mean follows about this many of its latest members, so it never freezes.
constexpr std::uint64_t memory = 1024;

/// A filter that leaves a dimension free covers all of it, and so stands in its middle, which is zero here.
std::vector<double> position_of(const Point& point, std::size_t dimensions) {
  std::vector<double> position(dimensions);
  for (const auto& [dimension, is_equality, rank] : point) {
    position[dimension] = (rank - 0.5) * (is_equality ? equality_weight : 1);
  }
  return position;
}

}  // namespace

double KMeans::Mean::squared_distance(const Position& other) const {
  double sum = 0;
  for (std::size_t dimension = 0; dimension < other.size(); ++dimension) {
    const double difference = other[dimension] - position[dimension];
    sum += difference * difference;
  }
  return sum;
}

void KMeans::Mean::absorb(const Position& other) {
  const double step = 1 / static_cast<double>(std::min(++members, memory));
  for (std::size_t dimension = 0; dimension < other.size(); ++dimension) {
    position[dimension] += step * (other[dimension] - position[dimension]);
  }
}

std::optional<std::uint16_t> KMeans::prefer(filter::SubscriptionId /*id*/, std::string_view filter,
                                            const Balance& balance) {
  const Point point = space_.locate(filter);
  if (point.empty()) return std::nullopt;
  const Position position = position_of(point, space_.dimensions());
  means_.resize(balance.partitions());
  for (Mean& mean : means_) mean.position.resize(position.size());

  const std::uint16_t partition = nearest_with_room(position, balance);
  means_[partition].absorb(position);
  return partition;
}

std::uint16_t KMeans::nearest_with_room(const Position& position, const Balance& balance) const {
  std::uint16_t nearest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::uint16_t partition = 0; partition < balance.partitions(); ++partition) {
    if (!balance.has_room(partition)) continue;
    if (means_[partition].members == 0) return partition;
    if (const double distance = means_[partition].squared_distance(position); distance < least) {
      nearest = partition;
      least = distance;
    }
  }
  return nearest;
}

void KMeans::save(OutputArchive& archive) const {
  space_.save(archive);
  archive << std::uint64_t{means_.size()};
  for (const Mean& mean : means_) archive << mean.position << mean.members;
}

Result<> KMeans::load(InputArchive& archive) {
  space_.load(archive);
  means_.resize(streamhub::load<std::uint64_t>(archive));
  for (Mean& mean : means_) archive >> mean.position >> mean.members;
  return {};
}

}  // namespace streamhub::cluster
