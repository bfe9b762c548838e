#pragma once

#include <deque>
#include <map>
#include <optional>

#include "engine/link.hpp"
#include "engine/probe.hpp"
#include "engine/task.hpp"

namespace streamhub::engine {

/// A slice's waiting input and its running tasks. It decides what may run beside what, and puts finished tasks back
/// in order.
class Inbox {
 public:
  /// While slices move, a link's batches can come by two ways, so one that is early waits for those before it. False
  /// for a repeat, which is dropped.
  bool push(Peer sender, Envelope envelope, Time now);

  /// How long the next task would take, going by earlier ones; nothing if none may start. Control is taken first,
  /// and data only if `take_data`.
  [[nodiscard]] std::optional<Duration> next_cost(const Handler& handler, bool take_data, bool may_write) const;

  /// Starts that task, and fills it with more of the same kind up to about `target` of work.
  Task start(Handler& handler, Duration target, Time now, Probe& probe);

  /// For a gateway: everything at once.
  Task drain(Time now, Probe& probe);

  void finish(Task task, Duration busy);

  /// The oldest task, if it has finished.
  std::optional<Task> release();

  [[nodiscard]] bool is_running() const { return !started_.empty(); }
  [[nodiscard]] bool is_writing() const { return writing_; }
  [[nodiscard]] std::size_t size() const { return control_.size() + data_.size(); }

  /// The last batch taken from each sender.
  [[nodiscard]] std::map<Peer, Sequence> handled() const;
  void resume_after(std::map<Peer, Sequence> handled) { arrived_ = std::move(handled); }

  /// Empties it, for another inbox.
  std::vector<std::pair<Peer, Envelope>> take_waiting();

 private:
  struct Waiting {
    Peer sender;
    Sequence sequence;
    std::size_t bytes;
    Time arrival;
    Delivery delivery;
  };

  using Kind = std::pair<Access, std::uint64_t>;  // with the cost class

  static Kind kind_of(const Handler& handler, const Waiting& waiting) {
    return {handler.access(waiting.delivery), handler.cost_class(waiting.delivery)};
  }

  [[nodiscard]] Duration cost_of(Kind kind, std::size_t bytes) const;
  static void take(std::deque<Waiting>& queue, Task& task, Time now, Probe& probe);

  std::deque<Waiting> control_;
  std::deque<Waiting> data_;
  std::map<Peer, Sequence> arrived_;  // with none missing before
  std::map<std::pair<Peer, Sequence>, Envelope> early_;

  std::deque<std::optional<Task>> started_;  // a task's place is filled when it finishes
  std::uint64_t first_started_ = 0;
  bool writing_ = false;
  std::map<Kind, double> seconds_per_byte_;
};

}  // namespace streamhub::engine
