#include "engine/roll_call.hpp"

namespace streamhub::engine {

void RollCall::follow(const Layout& layout) {
  peers_.clear();
  for (const auto& [peer, address] : layout.addresses) {
    if (peer != host_.id()) peers_.insert(peer);
  }
  for (auto& [number, round] : rounds_)
    std::erase_if(round.silent, [&](HostId peer) { return !peers_.contains(peer); });
  finish_complete_rounds();
}

void RollCall::start(const Routes& routes, std::function<void()> done) {
  rounds_[++last_round_] = {peers_, std::move(done)};
  for (const HostId peer : peers_) host_.post(peer, Call{last_round_, routes});
  finish_complete_rounds();
}

void RollCall::on_answer(HostId peer, const Answer& answer) {
  if (const auto round = rounds_.find(answer.number); round != rounds_.end()) round->second.silent.erase(peer);
  finish_complete_rounds();
}

void RollCall::finish_complete_rounds() {
  // Each host answers in order, so the oldest round is the first to be complete.
  while (!rounds_.empty() && rounds_.begin()->second.silent.empty()) rounds_.extract(rounds_.begin()).mapped().done();
}

}  // namespace streamhub::engine
