#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/emitter.hpp"
#include "operators/batches.hpp"
#include "operators/topology.hpp"
#include "operators/units/message.hpp"

namespace streamhub::operators::units {

/// A slice of units as a publisher: it numbers their publications, and keeps them until they are acknowledged.
///
/// They go to the AP as control, since data in that loop could deadlock on credits. The units' windows bound them.
class Outbox {
 public:
  /// Whom a publication is charged to.
  struct Charge {
    std::uint64_t tenancy = 0;
    std::uint32_t bytes = 0;
  };

  struct Batch {
    std::string channel;
    std::shared_ptr<const security::Provenance> provenance;
    security::Date date{};
    std::uint64_t first_sequence = 0;  ///< Given when it is first sent.
    std::string events;
    std::vector<Charge> charges;
  };

  struct State {
    SessionId session;
    std::map<Lane, std::uint64_t> last_sequences;
    std::map<std::uint64_t, Batch> batches;  ///< By ticket.
    std::uint64_t last_ticket = 0;
    std::uint64_t last_sent = 0;
    std::uint64_t last_ever_sent = 0;
    bool is_admitted = false;
  };

  Outbox(const Topology& topology, std::uint16_t slice, SessionId session)
      : topology_(topology), slice_(slice), state_{session} {}

  void add(const Message& message, std::uint64_t tenancy);
  std::vector<Charge> acknowledge(std::uint64_t ticket);
  void flush(engine::Emitter& out, security::Date now);

  /// All is to be sent again, but not before a DCCP has said that the M slices have their subscriptions.
  void rewind();
  void admit() { state_.is_admitted = true; }

  [[nodiscard]] const State& state() const { return state_; }
  State& state() { return state_; }

 private:
  /// A lane must keep to one M operator, or it could lose its order.
  [[nodiscard]] Lane lane_of(std::string_view channel) const;

  const Topology& topology_;
  std::uint16_t slice_;
  State state_;
  std::map<std::string, std::uint64_t> open_;  // the ticket of each channel's latest batch since the last flush
};

}  // namespace streamhub::operators::units
