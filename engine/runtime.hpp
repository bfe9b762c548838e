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
  /// The size of the pool. Zero means one thread per core.
  std::size_t threads = 0;
  /// How long the feeding thread may run tasks itself before it leaves the rest to the pool.
  Duration inline_budget = std::chrono::microseconds(500);
};

/// Drives a Host with a pool of threads and the real clock, on behalf of one thread that feeds it: a gateway's, or
/// the network's.
///
/// Short work runs on that thread, so at low load a batch crosses the whole graph without waking anybody.
/// Any thread may call. The host must outlive the runtime, and is touched only through it meanwhile.
class Runtime {
 public:
  /// `wake` is called on a pool thread when there is mail, when an errand is done, or when the gateway has something to
  /// `receive` or has credit again. It is not called again until after a `receive` or a `with_host`.
  Runtime(Host& host, std::optional<SliceId> gateway, const RuntimeOptions& options, std::function<void()> wake);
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

  /// Calls the function while no other thread touches the host. Call `work` afterwards.
  void with_host(const std::function<void(Host&)>& use);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void serve();
  [[nodiscard]] SliceId gateway() const;
  [[nodiscard]] bool gateway_has_news() const;

  /// Returns the time at which the task ended.
  Time run(Task task, Lock& lock, Time now);

  const std::optional<SliceId> gateway_;
  const Duration inline_budget_;
  const std::function<void()> wake_;

  mutable std::mutex mutex_;
  std::condition_variable work_available_;
  Host& host_;
  bool gateway_wants_credit_ = false;
  bool woken_ = false;
  bool stopping_ = false;

  std::vector<std::jthread> pool_;
};

}  // namespace streamhub::engine
