#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/host.hpp"

namespace streamhub::engine {

/// How many cores this process may run on.
std::size_t usable_cores();

struct RuntimeOptions {
  HostOptions host;
  /// The size of the pool. Zero means one thread per core.
  std::size_t threads = 0;
  /// How long the gateway's thread may run tasks itself before it leaves the rest to the pool.
  Duration inline_budget = std::chrono::microseconds(500);
};

/// Drives a Host with a pool of threads and the real clock, on behalf of one gateway slice.
///
/// Short work runs on the gateway's own thread, so at low load a batch crosses the whole graph without waking anybody.
/// Any thread may call. The graph must outlive the runtime; input that is still queued at its end is dropped.
class Runtime {
 public:
  /// `wake` is called on a pool thread when the gateway has something to `receive`, or has credit again. It is not
  /// called again until the gateway has received.
  Runtime(const Graph& graph, SliceId gateway, const RuntimeOptions& options, std::function<void()> wake);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Queues the gateway's output, and says whether it has credit for more data. `work` starts it.
  bool send(Emitter& output);

  [[nodiscard]] bool has_credit() const;

  /// Runs short tasks here, and wakes the pool for what remains.
  void work();

  /// All that has arrived for the gateway. This returns credit, so call `work` afterwards.
  std::vector<Delivery> receive();

  /// Pauses the slice while its state is saved.
  std::string snapshot(SliceId slice);

  /// The slice must have handled nothing yet.
  Result<> restore(SliceId slice, std::string_view snapshot);

  [[nodiscard]] Probe probe(SliceId slice) const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  void serve();

  /// Returns the time at which the task ended.
  Time run(Task task, Lock& lock, Time now);

  const Graph& graph_;
  const SliceId gateway_;
  const Duration inline_budget_;
  const std::function<void()> wake_;

  mutable std::mutex mutex_;
  std::condition_variable work_available_;
  std::condition_variable task_finished_;
  Host host_;
  bool gateway_wants_credit_ = false;
  bool gateway_woken_ = false;
  bool stopping_ = false;

  std::mutex snapshotting_;
  std::vector<std::jthread> pool_;
};

}  // namespace streamhub::engine
