#include "operators/dccp/subscription_table.hpp"

namespace streamhub::operators {

Result<filter::SubscriptionId> SubscriptionTable::add(Session& session, Subscription number) {
  if (counters_.subscriptions >= options_.subscriptions) {
    return failure("the server has reached its limit of {} subscriptions (limits.subscriptions)",
                   format_count(options_.subscriptions));
  }
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(routes_.size()));
    routes_.emplace_back();
    records_.emplace_back();
  }
  const std::uint32_t slot = free_.front();
  free_.pop_front();
  routes_[slot].session = &session;
  routes_[slot].number = number;
  ++counters_.subscriptions;
  return IdParts{dccp_, routes_[slot].turn, slot}.id();
}

void SubscriptionTable::remove(filter::SubscriptionId id) {
  const IdParts parts = IdParts::of(id);
  record(id, {}, 0);
  routes_[parts.slot] = {.turn = (parts.turn + 1) % (1U << IdParts::turn_bits)};
  free_.push_back(parts.slot);
  --counters_.subscriptions;
}

Result<> SubscriptionTable::take_room(std::size_t filter_size) {
  STREAMHUB_TRY(options_.limits.admit_filter(filter_size));
  if (counters_.filter_bytes + filter_size > options_.total_filter_size) {
    return failure("all filters together would be over the limit of {} (limits.total_filter_size)",
                   format_bytes(options_.total_filter_size));
  }
  counters_.filter_bytes += filter_size;
  return {};
}

void SubscriptionTable::record(filter::SubscriptionId id, std::string_view filter, std::uint16_t partition) {
  Record& record = records_[IdParts::of(id).slot];
  release_room(record.filter_size);
  record = {filter.empty() ? nullptr : std::make_unique_for_overwrite<char[]>(filter.size()),
            static_cast<std::uint32_t>(filter.size()), partition};
  filter.copy(record.filter.get(), filter.size());
}

}  // namespace streamhub::operators
