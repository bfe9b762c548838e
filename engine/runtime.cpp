#include "engine/runtime.hpp"

#include <algorithm>

#include <sched.h>

namespace streamhub::engine {
namespace {

/// Work that waits behind a shorter task than this starts sooner than another thread would wake.
constexpr Duration worth_waking = std::chrono::microseconds(50);

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

Runtime::Runtime(Host& host, std::optional<SliceId> gateway, const RuntimeOptions& options, std::function<void()> wake)
    : gateway_(gateway), inline_budget_(options.inline_budget), wake_(std::move(wake)), host_(host) {
  pool_.resize(options.threads > 0 ? options.threads : usable_cores());
  for (std::jthread& thread : pool_) thread = std::jthread([this] { serve(); });
}

Runtime::~Runtime() {
  const Lock lock(mutex_);
  stopping_ = true;
  work_available_.notify_all();
}

bool Runtime::send(Emitter& output) {
  const Lock lock(mutex_);
  if (!output.empty()) host_.send(gateway(), output, Clock::now());
  gateway_wants_credit_ = !host_.has_credit(gateway());
  return !gateway_wants_credit_;
}

bool Runtime::has_credit() const {
  const Lock lock(mutex_);
  return host_.has_credit(gateway());
}

void Runtime::work() {
  Lock lock(mutex_);
  if (!host_.has_ready_task()) return;
  Time now = Clock::now();
  const Time deadline = now + inline_budget_;
  while (std::optional<Task> task = host_.start_task(now, deadline - now)) now = run(std::move(*task), lock, now);
  if (host_.has_ready_task()) work_available_.notify_one();
}

std::vector<Delivery> Runtime::receive() {
  const Lock lock(mutex_);
  woken_ = false;
  return host_.has_input(gateway()) ? host_.receive(gateway(), Clock::now()) : std::vector<Delivery>();
}

void Runtime::serve() {
  Lock lock(mutex_);
  for (;;) {
    work_available_.wait(lock, [&] { return stopping_ || host_.has_ready_task(); });
    if (stopping_) return;
    const Time now = Clock::now();
    Task task = *host_.start_task(now);
    if (task.estimate > worth_waking && host_.has_ready_task()) work_available_.notify_one();
    const bool is_errand = task.errand.has_value();
    run(std::move(task), lock, now);

    if (!woken_ && (is_errand || host_.has_mail() || gateway_has_news())) {
      woken_ = true;
      lock.unlock();
      wake_();
      lock.lock();
    }
  }
}

Time Runtime::run(Task task, Lock& lock, Time now) {
  lock.unlock();
  task.run();
  const Time end = Clock::now();
  lock.lock();
  host_.finish_task(std::move(task), end - now, end);
  return end;
}

SliceId Runtime::gateway() const {
  if (!gateway_) abort_with("this runtime has no gateway");
  return *gateway_;
}

bool Runtime::gateway_has_news() const {
  return gateway_ && (host_.has_input(*gateway_) || (gateway_wants_credit_ && host_.has_credit(*gateway_)));
}

void Runtime::with_host(const std::function<void(Host&)>& use) {
  const Lock lock(mutex_);
  woken_ = false;
  use(host_);
}

}  // namespace streamhub::engine
