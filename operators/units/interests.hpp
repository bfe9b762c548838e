#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <boost/unordered/unordered_flat_map.hpp>

#include "libfilter/library.hpp"
#include "libfilter/stateful/single_filter.hpp"
#include "operators/units/agenda.hpp"
#include "operators/units/handles.hpp"
#include "security/outline.hpp"

namespace streamhub::operators::units {

/// A unit's subscription.
struct Interest {
  /// A unit as it was when it had subscribed, from which each instance begins.
  struct Seed {
    /// For copying it.
    [[nodiscard]] std::uint64_t fuel() const {
      return (image.memory_size / 4) + handles.bytes + (100 * handles.slots.size());
    }

    security::Image image;
    Handles handles;
  };

  /// What moves with its slice.
  struct State {
    filter::SubscriptionId id{};
    UnitId unit{};
    std::int32_t handle = 0;
    std::string channel;
    std::string filter;
    bool is_managed = false;
    std::optional<Seed> seed;
  };

  /// Events of this provenance are shown whole and at once, while the unit's labels are in this state.
  struct Precedent {
    std::shared_ptr<const security::Provenance> provenance;
    std::uint64_t labels = 0;
  };

  /// What a reader gets of an event that the index has matched. That has seen all of it, so this has the last word.
  View view(const Message& message, const security::Pass& pass);

  [[nodiscard]] Work work() const { return state.is_managed ? Work::managed : Work::own; }

  Precedent precedent;
  State state;
  security::Outline outline;
  std::optional<filter::SingleFilter> parsed;
};

/// The subscriptions of a slice's units, on an index for each channel. As in M, that gets each filter's outline.
class Interests {
 public:
  explicit Interests(const Limits& limits);

  Result<> add(Interest::State state);
  void remove(filter::SubscriptionId id);
  Interest* find(filter::SubscriptionId id);

  /// False if there is none on the channel.
  bool match(std::string_view channel, const EventBatch& events, filter::Matches& matches) const;

  [[nodiscard]] const auto& all() const { return interests_; }

 private:
  Limits limits_;
  std::map<std::string, std::unique_ptr<filter::Library>, std::less<>> libraries_;
  boost::unordered_flat_map<filter::SubscriptionId, std::unique_ptr<Interest>> interests_;
};

}  // namespace streamhub::operators::units
