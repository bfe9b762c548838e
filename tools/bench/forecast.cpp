#include "tools/bench/forecast.hpp"

#include "libfilter/library.hpp"

namespace streamhub::tools::bench {
namespace {

std::vector<Delivery> deliveries_of(std::span<const filter::SubscriptionId> matched, std::size_t connections) {
  std::vector<Delivery> all(connections);
  for (const filter::SubscriptionId id : matched) {
    const auto index = static_cast<std::size_t>(id);
    Delivery& delivery = all[index % connections];
    delivery.connection = static_cast<std::uint32_t>(index % connections);
    ++delivery.matches;
    delivery.checksum += checksum_of(static_cast<Subscription>(1 + (index / connections)));
  }
  std::vector<Delivery> deliveries;
  std::ranges::copy_if(all, std::back_inserter(deliveries), [](const Delivery& one) { return one.matches > 0; });
  return deliveries;
}

}  // namespace

Result<Forecast> forecast_deliveries(const Load& load, std::size_t connections) {
  const auto library = filter::make_library(filter::default_library).value();
  for (std::size_t index = 0; index < load.filters.size(); ++index) {
    const auto added = library->add(filter::SubscriptionId{index}, load.filters[index]);
    if (!added) return added.error().at(load.place(index));
    if (library->is_stateful()) return bad_input("{}: bench cannot check AVG or EVERY", load.place(index));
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
