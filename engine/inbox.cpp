#include "engine/inbox.hpp"

namespace streamhub::engine {
namespace {

/// Work that has never been timed is taken to be long.
constexpr Duration unknown_cost = std::chrono::seconds(1);

/// Handling a batch takes some time however small it is.
constexpr std::size_t overhead_bytes = 256;

constexpr double weight_of_newest = 0.25;

/// With more kinds of work than this, all are timed afresh.
constexpr std::size_t most_kinds = 1024;

}  // namespace

bool Inbox::push(Peer sender, Envelope envelope, Time now) {
  Sequence& arrived = arrived_[sender];
  if (envelope.sequence <= arrived) return false;
  if (envelope.sequence != next(arrived)) {
    const std::pair key(sender, envelope.sequence);
    return early_.try_emplace(key, std::move(envelope)).second;
  }
  for (;;) {
    arrived = envelope.sequence;
    (sender.traffic == Traffic::control ? control_ : data_)
        .push_back({sender, envelope.sequence, envelope.bytes, now, {sender.slice, std::move(envelope.batch)}});
    auto follower = early_.extract({sender, next(arrived)});
    if (!follower) return true;
    envelope = std::move(follower.mapped());
  }
}

std::map<Peer, Sequence> Inbox::handled() const {
  std::map<Peer, Sequence> last = arrived_;
  for (const std::deque<Waiting>* queue : {&control_, &data_}) {
    for (const Waiting& waiting : *queue) {
      Sequence& sequence = last[waiting.sender];
      sequence = Sequence{static_cast<std::uint64_t>(sequence) - 1};
    }
  }
  return last;
}

std::vector<std::pair<Peer, Envelope>> Inbox::take_waiting() {
  std::vector<std::pair<Peer, Envelope>> all;
  for (std::deque<Waiting>* queue : {&control_, &data_}) {
    for (Waiting& one : std::exchange(*queue, {})) {
      all.emplace_back(one.sender, Envelope{one.sequence, one.bytes, std::move(one.delivery.batch)});
    }
  }
  for (auto& [key, envelope] : std::exchange(early_, {})) all.emplace_back(key.first, std::move(envelope));
  return all;
}

std::optional<Duration> Inbox::next_cost(const Handler& handler, bool take_data, bool may_write) const {
  if (writing_ || (control_.empty() && (data_.empty() || !take_data))) return std::nullopt;
  const Waiting& first = control_.empty() ? data_.front() : control_.front();
  const Kind kind = kind_of(handler, first);
  if (kind.first == Access::write && (is_running() || !may_write)) return std::nullopt;
  return cost_of(kind, first.bytes + overhead_bytes);
}

Task Inbox::start(Handler& handler, Duration target, Time now, Probe& probe) {
  std::deque<Waiting>& queue = control_.empty() ? data_ : control_;
  const Kind kind = kind_of(handler, queue.front());
  Task task{.handler = &handler, .access = kind.first, .cost_class = kind.second};
  take(queue, task, now, probe);
  while (!queue.empty() && kind_of(handler, queue.front()) == kind &&
         cost_of(kind, task.bytes + queue.front().bytes + overhead_bytes) <= target) {
    take(queue, task, now, probe);
  }
  task.estimate = cost_of(kind, task.bytes);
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
  task.input.push_back(std::move(first.delivery));
  task.receipts.push_back({first.sender, first.bytes});
  task.bytes += first.bytes + overhead_bytes;
  ++probe.batches_in;
  probe.bytes_in += first.bytes;
  probe.queueing += std::max(now - first.arrival, Duration::zero());
  queue.pop_front();
}

void Inbox::finish(Task task, Duration busy) {
  const double measured = to_seconds(busy) / static_cast<double>(task.bytes);
  if (seconds_per_byte_.size() > most_kinds) seconds_per_byte_.clear();
  double& average = seconds_per_byte_.try_emplace({task.access, task.cost_class}, measured).first->second;
  average += weight_of_newest * (measured - average);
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

Duration Inbox::cost_of(Kind kind, std::size_t bytes) const {
  const auto average = seconds_per_byte_.find(kind);
  return average == seconds_per_byte_.end() ? unknown_cost : from_seconds(average->second * static_cast<double>(bytes));
}

}  // namespace streamhub::engine
