#pragma once

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "operators/units/handles.hpp"

namespace streamhub::operators::units {

/// A unit's own events, or those of its managed subscriptions. They wait apart, since it must not learn of the latter.
enum class Work : bool { own, managed };

/// The order in which a slice's units run.
///
/// A unit that a neighbour has woken goes first, so what follows from one event is done before the next is begun, while
/// it is still in the cache. That ends after a few steps, or two units could keep all others waiting. Instances always
/// queue at the back. So no unit's place depends on what it may not know of.
class Agenda {
 public:
  struct Entry {
    UnitId unit{};
    Work work = Work::own;
    int steps = 0;
  };

  void add(UnitId unit, Work work) { entries_.push_back({unit, work}); }

  /// For one that the present entry has woken.
  void add_woken(UnitId unit, Work work) {
    if (work == Work::own && steps_ < most_steps) {
      woken_.push_back({unit, work, steps_ + 1});
    } else {
      add(unit, work);
    }
  }

  std::optional<Entry> next() {
    for (; !woken_.empty(); woken_.pop_back()) entries_.push_front(woken_.back());
    if (entries_.empty()) return std::nullopt;
    const Entry first = entries_.front();
    entries_.pop_front();
    steps_ = first.steps;
    return first;
  }

 private:
  static constexpr int most_steps = 8;

  std::deque<Entry> entries_;
  std::vector<Entry> woken_;
  int steps_ = 0;
};

}  // namespace streamhub::operators::units
