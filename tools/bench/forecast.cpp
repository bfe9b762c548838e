#include "tools/bench/forecast.hpp"

#include "libfilter/library.hpp"

namespace streamhub::tools::bench {
namespace {

std::vector<Delivery> deliveries_of(std::span<const filter::SubscriptionId> matched, std::size_t connections) {
  std::vector<std::uint32_t> counts(connections);
  for (const filter::SubscriptionId id : matched) ++counts[static_cast<std::size_t>(id) % connections];
  std::vector<Delivery> deliveries;
  for (std::uint32_t connection = 0; connection < connections; ++connection) {
    if (counts[connection] > 0) deliveries.push_back({connection, counts[connection]});
  }
  return deliveries;
}

}  // namespace

Result<Forecast> forecast_deliveries(const Load& load, std::size_t connections) {
  const auto library = filter::make_library(filter::default_library).value();
  for (std::size_t index = 0; index < load.filters.size(); ++index) {
    const auto added = library->add(filter::SubscriptionId{index}, load.filters[index]);
    if (!added) return added.error().at(fmt::format("filter {}", index + 1));
  }

  Forecast forecast;
  filter::Matches matches;
  for (const Event& event : load.events) {
    EventBatch batch;
    STREAMHUB_TRY(batch.add(event.view().bytes()));
    matches.clear();
    library->match(batch, matches);
    forecast.push_back(deliveries_of(matches[0], connections));
  }
  return forecast;
}

}  // namespace streamhub::tools::bench
