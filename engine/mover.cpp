#include "engine/mover.hpp"

#include <algorithm>

#include "common/overloaded.hpp"

namespace streamhub::engine {

void Mover::follow(const Layout& layout, Time now) {
  for (const SliceId gateway : layout.retired) host_.retire(gateway);
  host_.learn(layout.routes, now);
  roll_call_.follow(layout);

  const auto has_ended = [&](const auto& entry) {
    return std::ranges::count(layout.moves, entry.first, &Move::id) == 0;
  };
  for (const auto& arrival : arrivals_) {
    if (has_ended(arrival)) arrival.second->abandon();
  }
  std::erase_if(arrivals_, has_ended);
  std::erase_if(auditions_, has_ended);
  std::erase_if(departures_, has_ended);
  std::erase_if(cleared_, has_ended);

  for (const Move& move : layout.moves) {
    if (move.target == host_.id() && move.step == Step::creating && !arrivals_.contains(move.id)) {
      create(move, now);
    }
    if (move.source != host_.id() || move.step < Step::copying) continue;
    std::shared_ptr<Departure>& departure = departures_[move.id];
    if (!departure) departure = std::make_shared<Departure>(host_, graph_, move, options_);
    departure->follow(move.step, now);
    if (move.step == Step::clearing && cleared_.try_emplace(move.id, false).second) clear(move);
  }
}

void Mover::create(const Move& move, Time now) {
  arrivals_[move.id] = std::make_shared<Arrival>(host_, graph_, move);
  auditions_[move.id].started = now;
  when_all_is_received([this, id = move.id] {
    if (const auto found = auditions_.find(id); found != auditions_.end())
      found->second.progress = {Milestone::created};
  });
}

/// After the first round nothing more comes for the slice, and after the second all that was forwarded has arrived.
void Mover::clear(const Move& move) {
  roll_call_.start({{move.slice, {move.target, move.id}}},
                   [this, id = move.id] { when_all_is_received([this, id] { cleared_[id] = true; }); });
}

void Mover::accept(Parcel parcel, Time now) {
  // A move that has failed may be forgotten while its messages are still on their way.
  const auto with = [](auto& parties, MoveId move, const auto& use) {
    if (const auto found = parties.find(move); found != parties.end()) use(*found->second);
  };
  const Overloaded cases{
      [&](Carry& carry) { host_.accept(carry, now); },
      [&](Credit& credit) { host_.accept(credit); },
      [&](Patch& patch) { with(arrivals_, patch.move, [&](Arrival& copy) { copy.take(std::move(patch)); }); },
      [&](Snapshot& whole) { with(arrivals_, whole.move, [&](Arrival& copy) { copy.take(std::move(whole)); }); },
      [&](Nudge& nudge) { with(arrivals_, nudge.move, [&](Arrival& copy) { copy.take(nudge); }); },
      [&](Handover& handover) { arrivals_.at(handover.move)->activate(std::move(handover.position), now); },
      [&](Applied& applied) { with(departures_, applied.move, [&](Departure& one) { one.on_applied(now); }); },
      [&](Refused& refused) {
        with(departures_, refused.move,
             [&](Departure& one) { one.fail("the copy refused its state: " + refused.reason); });
      },
      [&](Taken& taken) { with(departures_, taken.move, [&](Departure& one) { one.on_taken(now); }); },
      [&](Call& call) {
        host_.learn(call.routes, now);
        host_.post(parcel.peer, Answer{call.number});
      },
      [&](Answer& answer) { roll_call_.on_answer(parcel.peer, answer); },
  };
  std::visit(cases, parcel.message);
}

void Mover::tick(Time now) {
  for (const auto& [move, departure] : departures_) departure->tick(now);
  for (auto& [move, audition] : auditions_) {
    if (audition.progress.reached != Milestone::none || now - audition.started <= options_.timeout) continue;
    audition.progress = {.reached = Milestone::failed, .failure = "its target cannot reach every other host"};
  }
}

std::map<MoveId, Progress> Mover::progress() const {
  std::map<MoveId, Progress> all;
  for (const auto& [move, audition] : auditions_) all[move] = audition.progress;
  for (const auto& [move, departure] : departures_) all[move] = departure->progress();
  for (const auto& [move, cleared] : cleared_) {
    if (cleared) all[move].reached = Milestone::cleared;
  }
  return all;
}

}  // namespace streamhub::engine
