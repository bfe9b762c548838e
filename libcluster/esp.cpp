#include "libcluster/esp.hpp"

namespace streamhub::cluster {

std::optional<std::uint16_t> Esp::prefer(filter::SubscriptionId /*id*/, std::string_view filter,
                                         const Balance& balance) {
  const Point point = space_.locate(filter);
  if (point.empty()) return std::nullopt;
  return static_cast<std::uint16_t>(point.front().rank * balance.partitions());
}

void Esp::save(OutputArchive& archive) const { space_.save(archive); }

Result<> Esp::load(InputArchive& archive) {
  space_.load(archive);
  return {};
}

}  // namespace streamhub::cluster
