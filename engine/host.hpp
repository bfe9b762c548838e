#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "engine/graph.hpp"
#include "engine/inbox.hpp"
#include "engine/snapshot.hpp"

namespace streamhub::engine {

struct HostOptions {
  Window window;
  /// Queued batches are handled together up to about this much work.
  Duration task_target = std::chrono::microseconds(250);
};

/// The slices of one process and the links between them: routing, credits and scheduling.
///
/// It is plain logic, with no thread, lock or clock. A driver asks it for tasks, runs them where it likes, and gives
/// them back in any order. The graph must outlive it.
///
/// Back-pressure: a slice whose output waits for credit takes no more data, so its senders run out of credit in turn,
/// back to the gateway.
class Host {
 public:
  explicit Host(const Graph& graph, const HostOptions& options = {});

  /// Whether all that a slice has emitted is on its way. A gateway should send data only while this holds.
  [[nodiscard]] bool has_credit(SliceId slice) const { return at(slice).held == 0; }
  [[nodiscard]] bool has_input(SliceId slice) const { return at(slice).inbox.size() > 0; }

  void send(SliceId gateway, Emitter& output, Time now);
  std::vector<Delivery> receive(SliceId gateway, Time now);

  /// The next task, if one is ready and is expected to take no longer than `limit`.
  std::optional<Task> start_task(Time now, Duration limit = Duration::max());
  void finish_task(Task task, Duration busy, Time now);
  [[nodiscard]] bool has_ready_task();

  /// A paused slice starts no tasks. Its input waits.
  void set_paused(SliceId slice, bool paused);
  [[nodiscard]] bool is_running(SliceId slice) const { return at(slice).inbox.is_running(); }

  /// For a snapshot. The slice must not be running.
  [[nodiscard]] const Handler& handler(SliceId slice) const { return *at(slice).handler; }
  [[nodiscard]] Position position(SliceId slice);

  /// The slice must have handled nothing yet. It skips the input that the state includes, and numbers its output on
  /// from there.
  void restore(SliceId slice, SliceState state);

  [[nodiscard]] Probe probe(SliceId slice) const;

 private:
  struct Slice {
    SliceId id;
    std::unique_ptr<Handler> handler;
    Inbox inbox;
    std::map<Peer, Link> links;
    Probe probe;
    std::size_t held = 0;  // batches in `links` that wait for credit
    std::uint16_t anycasts = 0;
    bool paused = false;
    bool listed = false;  // in `ready_`

    [[nodiscard]] std::optional<Duration> next_cost() const;
  };

  Slice& at(SliceId id) { return slices_[static_cast<std::size_t>(id.op)].at(id.index); }
  [[nodiscard]] const Slice& at(SliceId id) const { return slices_[static_cast<std::size_t>(id.op)].at(id.index); }

  void route(Slice& from, Emitter& output, Time now);
  std::uint16_t least_busy(Slice& from, OperatorId to);
  void push(Slice& from, Peer to, const BatchPtr& batch, Time now);
  void transmit(Slice& from, Peer to, Link& link, Time now);
  void give_credit(const Slice& receiver, const std::vector<Receipt>& receipts, Time now);
  void list_if_ready(Slice& slice);

  const Graph& graph_;
  HostOptions options_;
  std::vector<std::deque<Slice>> slices_;  // by operator and index
  std::deque<Slice*> ready_;               // those that may have a task, longest waiting first
};

}  // namespace streamhub::engine
