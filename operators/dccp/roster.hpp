#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "operators/batches.hpp"
#include "operators/dccp/fifo.hpp"
#include "operators/dccp/subscription_table.hpp"

namespace streamhub::operators {

/// One connection's subscriptions, and its requests to change them.
///
/// Changes go to the M slices in small rounds, one round at a time. So no change overtakes another, and neither a
/// bulk request nor the departure of a large subscriber holds up publications for long.
class Roster {
 public:
  struct Reply {
    protocol::Changed message;
    bool unsubscribes = false;
  };

  Roster(Session& session, SubscriptionTable& table, std::uint16_t replicas)
      : session_(session), table_(table), replicas_(replicas) {}

  void push(protocol::Changes request) { requests_.push_back(std::move(request)); }

  /// Drops the requests, and removes every subscription.
  void dissolve();

  [[nodiscard]] bool can_start_round() const {
    return round_.empty() && (!requests_.empty() || (dissolving_ && !ids_.empty()));
  }

  /// May give no changes, if all were refused here.
  std::vector<Change> start_round();

  /// Fails if one replica took a filter that another refused. Only dissolving makes them alike again.
  Result<> on_result(const ChangeResult& result);

  /// The reply to the oldest request, once all of it is done.
  std::optional<Reply> take_reply();

  [[nodiscard]] bool is_in_round() const { return !round_.empty(); }
  [[nodiscard]] bool is_full() const { return requests_.size() > 1; }
  [[nodiscard]] bool is_empty() const { return ids_.empty(); }

 private:
  struct Step {
    protocol::Change change;
    std::uint32_t index = 0;
    std::uint16_t replicas_to_hear = 0;
    bool taken = false;
    Result<> outcome;  ///< The latest refusal.
  };

  Result<SubscriptionId> admit(const protocol::Change& change);
  void finish(SubscriptionId id, Step& step, std::uint16_t partition);
  void request_removals();

  Session& session_;
  SubscriptionTable& table_;
  std::uint16_t replicas_;
  boost::unordered_flat_map<Subscription, SubscriptionId> ids_;
  Fifo<protocol::Changes> requests_;
  std::size_t started_ = 0;  // changes of the oldest request
  boost::unordered_flat_map<SubscriptionId, Step> round_;
  Reply reply_;
  bool dissolving_ = false;
};

}  // namespace streamhub::operators
