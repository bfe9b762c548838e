#include "engine/inbox.hpp"

namespace streamhub::engine {
namespace {

/// Work that has never been timed, or cannot be predicted, is taken to be long.
constexpr Duration unknown_cost = std::chrono::seconds(1);

/// Handling a batch takes some time however small it is.
constexpr std::size_t overhead_bytes = 256;

constexpr double weight_of_newest = 0.25;

}  // namespace

void Inbox::push(Peer sender, Envelope envelope, Time now) {
  (sender.traffic == Traffic::control ? control_ : data_)
      .push_back({sender, envelope.sequence, envelope.bytes, now, {sender.slice, std::move(envelope.batch)}});
}

std::optional<Duration> Inbox::next_cost(const Handler& handler, bool take_data) const {
  if (writing_ || (control_.empty() && (data_.empty() || !take_data))) return std::nullopt;
  const Waiting& first = control_.empty() ? data_.front() : control_.front();
  const Access access = handler.access(first.delivery);
  if (access == Access::write && is_running()) return std::nullopt;
  return handler.is_predictable(first.delivery) ? cost_of(access, first.bytes + overhead_bytes) : unknown_cost;
}

Task Inbox::start(Handler& handler, Duration target, Time now, Probe& probe) {
  std::deque<Waiting>& queue = control_.empty() ? data_ : control_;
  Task task{.handler = &handler, .access = handler.access(queue.front().delivery)};
  const bool predictable = handler.is_predictable(queue.front().delivery);
  take(queue, task, now, probe);
  while (!queue.empty() && handler.access(queue.front().delivery) == task.access &&
         handler.is_predictable(queue.front().delivery) &&
         cost_of(task.access, task.bytes + queue.front().bytes + overhead_bytes) <= target) {
    take(queue, task, now, probe);
  }
  task.estimate = predictable ? cost_of(task.access, task.bytes) : unknown_cost;
  task.number = first_started_ + started_.size();
  started_.emplace_back();
  writing_ = task.access == Access::write;
  return task;
}

Task Inbox::drain(Time now, Probe& probe) {
  Task task;
  while (size() > 0) take(control_.empty() ? data_ : control_, task, now, probe);
  return task;
}

void Inbox::take(std::deque<Waiting>& queue, Task& task, Time now, Probe& probe) {
  Waiting& first = queue.front();
  if (Sequence& handled = handled_[first.sender]; first.sequence > handled) {
    handled = first.sequence;
    task.input.push_back(std::move(first.delivery));
  }
  task.receipts.push_back({first.sender, first.bytes});
  task.bytes += first.bytes + overhead_bytes;
  ++probe.batches_in;
  probe.bytes_in += first.bytes;
  probe.queueing += std::max(now - first.arrival, Duration::zero());
  queue.pop_front();
}

void Inbox::finish(Task task, Duration busy) {
  const double measured = to_seconds(busy) / static_cast<double>(task.bytes);
  std::optional<double>& average = seconds_per_byte_[static_cast<std::size_t>(task.access)];
  average = average ? *average + (weight_of_newest * (measured - *average)) : measured;
  writing_ = false;
  started_[task.number - first_started_] = std::move(task);
}

std::optional<Task> Inbox::release() {
  if (started_.empty() || !started_.front()) return std::nullopt;
  std::optional<Task> task = std::move(started_.front());
  started_.pop_front();
  ++first_started_;
  return task;
}

Duration Inbox::cost_of(Access access, std::size_t bytes) const {
  const std::optional<double>& average = seconds_per_byte_[static_cast<std::size_t>(access)];
  return average ? from_seconds(*average * static_cast<double>(bytes)) : unknown_cost;
}

}  // namespace streamhub::engine
