#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "operators/dccp/session.hpp"

namespace streamhub::operators {

/// Turns match lists into notifications: one per publication and connection, however many of its subscriptions match.
class Dispatcher {
 public:
  /// Skips the first `repeats` publications. Returns the sessions that got something, until the next call.
  std::span<Session* const> dispatch(const Notifications& batch, std::size_t repeats, const SubscriptionTable& table);

 private:
  /// One session's part of a batch.
  struct Share {
    std::size_t last_event = SIZE_MAX;
    std::vector<std::string_view> events;
    std::vector<std::uint32_t> match_counts;
    std::vector<Subscription> subscriptions;
  };

  Share& share_of(Session& session);
  static void send(const Share& share, Session& session);

  std::vector<Session*> receivers_;
  std::vector<Share> shares_;  // by place among the receivers; kept for their memory
};

}  // namespace streamhub::operators
