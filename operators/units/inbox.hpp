#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "libfilter/matches.hpp"
#include "operators/dccp/fifo.hpp"
#include "operators/units/message.hpp"

namespace streamhub::operators::units {

/// While anybody has a copy, a batch is not confirmed, and its publisher waits.
using Hold = std::shared_ptr<const void>;

/// What a unit has got of an event, under one state of its labels and the rules.
struct Verdict {
  View view;
  std::uint64_t labels = 0;
  NameSet contamination;  ///< What an instance must take on to get that much.
};

/// What an event that waits counts for, beside the bytes that its unit may read.
constexpr std::size_t arrival_overhead = 512;

struct Arrival {
  MessagePtr message;  ///< Null for a gap.
  filter::SubscriptionId subscription{};
  std::uint64_t bytes = 0;  ///< What it counts for. Nothing while it has a hold.
  Hold hold;
  Verdict verdict;
};

/// Events that wait for a unit.
struct Inbox {
  /// False if there is no room. The unit then gets a gap in its place.
  bool push(Arrival arrival, std::size_t limit) {
    if (arrival.hold) arrival.bytes = 0;
    if (bytes + arrival.bytes > limit) {
      push_gap();
      return false;
    }
    bytes += arrival.bytes;
    due.push_back(std::move(arrival));
    return true;
  }

  void push_gap() {
    if (due.empty() || due.back().message) due.emplace_back();
  }

  bool push_for(security::Date date, Arrival arrival, std::size_t limit) {
    arrival.hold.reset();
    if (bytes + arrival.bytes > limit) {
      push_gap();
      return false;
    }
    bytes += arrival.bytes;
    embargoed[date].push_back(std::move(arrival));
    return true;
  }

  void end_embargoes(security::Date now) {
    for (; !embargoed.empty() && embargoed.begin()->first <= now; embargoed.erase(embargoed.begin()))
      std::ranges::move(embargoed.begin()->second, std::back_inserter(due));
  }

  Arrival pop() {
    Arrival first = std::move(due.front());
    due.pop_front();
    bytes -= first.bytes;
    return first;
  }

  Fifo<Arrival> due;
  std::map<security::Date, std::vector<Arrival>> embargoed;
  std::uint64_t bytes = 0;
};

}  // namespace streamhub::operators::units
