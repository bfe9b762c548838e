#include "engine/departure.hpp"

#include <algorithm>

namespace streamhub::engine {
namespace {

/// How many patches may be on their way before the next part of the state waits.
constexpr std::size_t export_window = 8;

/// The slice stops once the copy lacks no more patches than this. If those are not in after the longest wait, it goes
/// on, and tries again later.
constexpr std::size_t nearly_caught_up = 2;
constexpr Duration longest_wait = std::chrono::milliseconds(200);

}  // namespace

template <typename Work, typename Done>
void Departure::visit(Work work, Done done) {
  const Handler& handler = host_.handler(move_.slice);
  auto result = std::make_shared<std::invoke_result_t<Work, const Handler&>>();
  visiting_ = true;
  host_.add_errand({move_.slice, [&handler, work = std::move(work), result] { *result = work(handler); },
                    [self = shared_from_this(), done, result](Time now) {
                      self->visiting_ = false;
                      if (self->phase_ == Phase::over) return;
                      self->last_progress_ = now;
                      done(std::move(*result));
                      self->advance(now);
                    }});
}

void Departure::follow(Step step, Time now) {
  if (std::exchange(move_.step, step) != step && step == Step::switching && phase_ != Phase::over) {
    switching_since_ = now;
    send(Nudge{move_.id}, 0);
    until_nudged_ = unapplied_.size();
  }
  if (step == Step::undoing) fail("its target has gone");
  if (phase_ == Phase::idle) begin(now);
  advance(now);
}

void Departure::begin(Time now) {
  last_progress_ = now;
  phase_ = Phase::whole;
  if (move_.stop_and_copy) return;
  visit([](const Handler& handler) { return handler.begin_export(); },
        [this](std::unique_ptr<Export> begun) {
          if (!begun) return;
          export_ = std::move(begun);
          phase_ = Phase::exporting;
          journalled_ = true;
          host_.set_journal(move_.slice,
                            [self = shared_from_this()](BatchPtr batch) { self->send_patch(std::move(batch)); });
        });
}

void Departure::advance(Time now) {
  if (visiting_ || phase_ == Phase::over) return;
  if (phase_ == Phase::exporting) {
    if (unapplied_.size() < export_window) export_next();
    return;
  }
  if (phase_ == Phase::stopped && unapplied_.empty()) {
    phase_ = Phase::over;
    progress_.reached = Milestone::handed_over;
    host_.hand_over(move_.slice, {move_.target, move_.id}, now);
  } else if ((phase_ == Phase::journalling || phase_ == Phase::whole) && unapplied_.size() <= nearly_caught_up) {
    progress_.reached = Milestone::copied;
    if (move_.step == Step::switching && until_nudged_ == 0) stop(now);
  }
}

void Departure::export_next() {
  visit([parts = export_](const Handler& /*handler*/) { return parts->next(); },
        [this](BatchPtr part) {
          if (part) {
            send_patch(std::move(part));
          } else {
            export_.reset();
            phase_ = Phase::journalling;
          }
        });
}

void Departure::stop(Time now) {
  phase_ = Phase::stopping;
  stopped_at_ = now;
  host_.set_paused(move_.slice, true);
  host_.when_idle(
      move_.slice,
      [self = shared_from_this()](Time idle) {
        if (self->phase_ != Phase::stopping) return;
        self->phase_ = Phase::stopped;
        if (!self->journalled_) self->save();
        self->advance(idle);
      },
      now);
}

void Departure::save() {
  visit([&graph = graph_, slice = move_.slice, position = host_.position(move_.slice)](
            const Handler& handler) { return save_slice(graph, slice, handler, position); },
        [this](std::string bytes) {
          const std::size_t size = bytes.size();
          send(Snapshot{move_.id, std::move(bytes)}, size);
        });
}

void Departure::send_patch(BatchPtr batch) {
  const std::size_t bytes = batch->size_bytes();
  // One part of the state may be large by itself.
  if (backlog_ > options_.backlog + largest_patch_) {
    fail(fmt::format("the copy fell behind by more than {} (migration.backlog)", format_bytes(options_.backlog)));
    return;
  }
  largest_patch_ = std::max(largest_patch_, bytes);
  send(Patch{move_.id, std::move(batch)}, bytes);
}

void Departure::send(Message message, std::size_t bytes) {
  if (bytes > options_.largest_snapshot) {
    fail(fmt::format("its state of {} is too large to send in one piece", format_bytes(bytes)));
    return;
  }
  unapplied_.push_back(bytes);
  backlog_ += bytes;
  progress_.bytes += bytes;
  host_.post(move_.target, std::move(message));
}

void Departure::on_applied(Time now) {
  if (phase_ == Phase::over) return;
  backlog_ -= unapplied_.front();
  unapplied_.pop_front();
  if (until_nudged_ > 0) --until_nudged_;
  last_progress_ = now;
  advance(now);
}

void Departure::on_taken(Time now) {
  progress_.reached = Milestone::switched;
  progress_.pause = now - stopped_at_;
}

void Departure::tick(Time now) {
  if (phase_ == Phase::over) return;
  if (unapplied_.empty()) last_progress_ = now;
  const bool late = journalled_ && move_.step == Step::switching && now - switching_since_ > options_.timeout;
  if (late || now - last_progress_ > options_.timeout) {
    fail(fmt::format("the copy did not catch up within {:g} s (migration.timeout)", to_seconds(options_.timeout)));
  } else if (phase_ == Phase::stopped && journalled_ && now - stopped_at_ > longest_wait) {
    phase_ = Phase::journalling;
    host_.set_paused(move_.slice, false);
  }
}

void Departure::fail(std::string reason) {
  if (phase_ == Phase::over) return;
  const auto keep_alive = shared_from_this();
  progress_.reached = Milestone::failed;
  progress_.failure = std::move(reason);
  phase_ = Phase::over;
  export_.reset();
  host_.set_journal(move_.slice, {});
  host_.set_paused(move_.slice, false);
}

}  // namespace streamhub::engine
