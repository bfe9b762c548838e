#include "engine/arrival.hpp"

namespace streamhub::engine {

void Arrival::take(Part part) {
  if (abandoned_) return;
  waiting_.push_back(std::move(part));
  apply_next();
}

void Arrival::apply_next() {
  if (busy_ || waiting_.empty()) return;
  busy_ = true;
  const auto outcome = std::make_shared<Result<>>();
  const auto self = shared_from_this();
  host_.add_errand({std::nullopt, [self, outcome, part = std::move(waiting_.front())] { *outcome = self->apply(part); },
                    [self, outcome](Time /*now*/) {
                      self->busy_ = false;
                      const Move& move = self->move_;
                      if (!*outcome) self->host_.post(move.source, Refused{move.id, outcome->error().message});
                      if (!*outcome || self->abandoned_) {
                        self->abandon();
                        return;
                      }
                      self->host_.post(move.source, Applied{move.id});
                      self->apply_next();
                    }});
  waiting_.pop_front();
}

Result<> Arrival::apply(const Part& part) {
  if (const auto* patch = std::get_if<Patch>(&part)) return copy_->apply(*patch->batch);
  if (std::holds_alternative<Nudge>(part)) return {};
  auto state = load_slice(graph_, move_.slice, std::get<Snapshot>(part).bytes);
  if (!state) return state.error();
  copy_ = std::move(state->handler);
  return {};
}

void Arrival::activate(Position position, Time now) {
  check(!busy_ && !abandoned_ && waiting_.empty(), "a slice is handed only to a whole copy");
  host_.restore(move_.slice, {std::move(copy_), std::move(position)}, now, move_.id);
  host_.post(move_.source, Taken{move_.id});
}

void Arrival::abandon() {
  abandoned_ = true;
  waiting_.clear();
  if (!busy_ && copy_) host_.add_errand(Errand::to_destroy(std::move(copy_)));
}

}  // namespace streamhub::engine
