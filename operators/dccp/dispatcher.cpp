#include "operators/dccp/dispatcher.hpp"

#include <algorithm>
#include <array>

namespace streamhub::operators {
namespace {

constexpr std::size_t frame_target = 128 * kibibyte;

/// Shares beyond this many give their memory back after each batch.
constexpr std::size_t shares_kept = 1024;

using Routes = std::array<const SubscriptionTable::Route*, 256>;

/// Takes some ids off the front, and gives the routes of those that still exist. Routes lie all over the table, and
/// in a loop this plain their cache misses overlap.
std::span<const SubscriptionTable::Route* const> look_up(std::span<const SubscriptionId>& ids,
                                                         const SubscriptionTable& table, Routes& storage) {
  const std::size_t taken = std::min(ids.size(), storage.size());
  std::size_t found = 0;
  for (const SubscriptionId id : ids.first(taken)) {
    if (const SubscriptionTable::Route* route = table.route(id)) storage[found++] = route;
  }
  ids = ids.subspan(taken);
  return {storage.data(), found};
}

}  // namespace

std::span<Session* const> Dispatcher::dispatch(const Notifications& batch, std::size_t repeats,
                                               const SubscriptionTable& table) {
  receivers_.clear();
  const EventBatch& events = batch.publications->events;
  for (std::size_t event = repeats; event < events.size(); ++event) {
    for (std::span<const SubscriptionId> ids = batch.matches[event]; !ids.empty();) {
      Routes storage;
      for (const SubscriptionTable::Route* route : look_up(ids, table, storage)) {
        Share& share = share_of(*route->session);
        if (std::exchange(share.last_event, event) != event) {
          share.events.push_back(events.event(event).bytes());
          share.match_counts.push_back(0);
        }
        ++share.match_counts.back();
        share.subscriptions.push_back(route->number);
      }
    }
  }

  for (Session* session : receivers_) {
    Share& share = shares_[std::exchange(session->listed.share, UINT32_MAX)];
    send(share, *session);
    share.last_event = SIZE_MAX;
    share.events.clear();
    share.match_counts.clear();
    share.subscriptions.clear();
  }
  shares_.resize(std::min(shares_.size(), shares_kept));
  return receivers_;
}

Dispatcher::Share& Dispatcher::share_of(Session& session) {
  if (session.listed.share == UINT32_MAX) {
    session.listed.share = static_cast<std::uint32_t>(receivers_.size());
    receivers_.push_back(&session);
    if (shares_.size() < receivers_.size()) shares_.emplace_back();
  }
  return shares_[session.listed.share];
}

void Dispatcher::send(const Share& share, Session& session) {
  protocol::NotifyView rest{share.events, share.match_counts, share.subscriptions};
  while (!rest.events.empty()) {
    std::size_t events = 0;
    std::size_t matches = 0;
    for (std::size_t bytes = 0; events < rest.events.size() && bytes + matches < frame_target; ++events) {
      bytes += rest.events[events].size();
      matches += rest.match_counts[events];
    }
    session.notify({rest.events.first(events), rest.match_counts.first(events), rest.subscriptions.first(matches)});
    rest = {rest.events.subspan(events), rest.match_counts.subspan(events), rest.subscriptions.subspan(matches)};
  }
}

}  // namespace streamhub::operators
