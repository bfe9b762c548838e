#include "operators/topology.hpp"

#include <algorithm>
#include <numeric>

namespace streamhub::operators {

Topology::Topology(TopologyOptions options) : options_(std::move(options)), libraries_{unlisted_.library} {
  for (const auto& [name, channel] : options_.channels) {
    if (std::ranges::count(libraries_, channel.library) == 0) libraries_.push_back(channel.library);
  }
}

const ChannelOptions& Topology::channel(std::string_view name) const {
  const auto listed = options_.channels.find(name);
  return listed == options_.channels.end() ? unlisted_ : listed->second;
}

engine::OperatorId Topology::m_of(std::string_view channel_name) const {
  const auto position = std::ranges::find(libraries_, channel(channel_name).library) - libraries_.begin();
  return static_cast<engine::OperatorId>(static_cast<int>(ep) + 1 + position);
}

const std::string& Topology::library_of(engine::OperatorId m) const {
  return libraries_.at(static_cast<std::size_t>(m) - static_cast<std::size_t>(ep) - 1);
}

std::uint32_t Topology::lanes() const {
  const auto even =
      std::lcm(std::lcm<std::uint32_t, std::uint32_t>(slices().ap, slices().ep), std::uint32_t{slices().m_replicas});
  return std::min(even, protocol::most_lanes);
}

}  // namespace streamhub::operators
