#include "engine/runtime.hpp"

#include <atomic>
#include <future>

#include <gmock/gmock.h>

#include "tests/engine/word_count.hpp"

namespace streamhub::engine {
namespace {

using namespace std::chrono_literals;
using namespace word_count;

/// Shows each line to the test, and sends it back.
class Echo final : public Handler {
 public:
  explicit Echo(std::function<void(const std::string&)> on_line) : on_line_(std::move(on_line)) {}

  [[nodiscard]] Access access(const Delivery& /*delivery*/) const override { return Access::read; }

  void read(std::span<const Delivery> run, Emitter& out) const override {
    for (const Delivery& delivery : run) {
      on_line_(delivery.as<Line>()->content);
      out.unicast(operators.io, 0, delivery.batch);
    }
  }

 private:
  std::function<void(const std::string&)> on_line_;
};

Graph echo_graph(const std::function<void(const std::string&)>& on_line) {
  Graph graph;
  const OperatorId io = graph.add_gateway("io", 1);
  const OperatorId echo = graph.add_operator("echo", 1, [=](SliceId) { return std::make_unique<Echo>(on_line); });
  graph.connect(io, echo).value();
  graph.connect(echo, io).value();
  return graph;
}

/// A gateway on the test's thread.
class Gateway {
 public:
  Gateway(Graph graph, const RuntimeOptions& options)
      : graph_(std::move(graph)), host_(graph_), runtime(host_, gateway, options, [this] { wake(); }) {}

  void send(std::string line) {
    Emitter out;
    out.anycast(operators.split, std::make_shared<Line>(std::move(line)));
    until([&] { return runtime.send(out); });
  }

  std::vector<Delivery> receive(std::size_t count) {
    until([&] { return received_.size() >= count; });
    return std::exchange(received_, {});
  }

  /// As an errand beside the running slice.
  std::string snapshot(SliceId slice) {
    std::string bytes;
    std::atomic<bool> saved = false;
    runtime.with_host([&](Host& host) {
      host.add_errand({slice, [&, &handler = host.handler(slice)] { bytes = save_slice(graph_, slice, handler, {}); },
                       [&](Time /*now*/) { saved = true; }});
    });
    until([&] { return saved.load(); });
    return bytes;
  }

  void restore(SliceId slice, std::string_view snapshot) {
    runtime.with_host([&](Host& host) { host.restore(slice, load_slice(graph_, slice, snapshot).value()); });
  }

 private:
  void wake() {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    changed_.notify_one();
  }

  void until(const std::function<bool()>& done) {
    while (!done()) {
      runtime.work();
      const std::vector<Delivery> more = runtime.receive();
      received_.insert(received_.end(), more.begin(), more.end());
      if (!more.empty() || done()) continue;
      std::unique_lock lock(mutex_);
      check(changed_.wait_for(lock, 60s, [&] { return std::exchange(woken_, false); }), "the gateway is woken");
    }
    runtime.work();
  }

  Graph graph_;
  Host host_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  std::vector<Delivery> received_;

 public:
  Runtime runtime;
};

Tally report(Gateway& io, std::size_t counters) {
  Emitter out;
  out.broadcast(operators.count, std::make_shared<Report>(true));
  io.runtime.send(out);
  return merge(io.receive(counters));
}

TEST(Runtime, CountsWordsOnAPoolWhileSnapshotsAreTaken) {
  Gateway io(make_graph(3, 2), {.threads = 4});
  Tally expected;
  for (int line = 0; line < 20'000; ++line) {
    ++expected[std::to_string(line % 97)];
    io.send(std::to_string(line % 97));
    if (line % 1000 == 0) io.snapshot({operators.count, 0});
  }
  const Time deadline = Clock::now() + 60s;
  while (report(io, 2) != expected) ASSERT_LT(Clock::now(), deadline);

  Gateway copy(make_graph(3, 2), {.threads = 1});
  for (const SliceId slice : {SliceId{operators.count, 0}, SliceId{operators.count, 1}}) {
    copy.restore(slice, io.snapshot(slice));
  }
  EXPECT_EQ(report(copy, 2), expected);
}

TEST(Runtime, RunsReadsOfOneSliceInParallelAndKeepsTheirOrder) {
  std::promise<void> second_ran;
  Gateway io(echo_graph([&](const std::string& line) {
               if (line == "second") {
                 second_ran.set_value();
               } else {
                 EXPECT_EQ(second_ran.get_future().wait_for(60s), std::future_status::ready);
               }
             }),
             {.threads = 2});
  io.send("first");
  io.send("second");
  const std::vector<Delivery> echoes = io.receive(2);
  EXPECT_EQ(echoes[0].as<Line>()->content, "first");
  EXPECT_EQ(echoes[1].as<Line>()->content, "second");
}

TEST(Runtime, LeavesWorkOfUnknownLengthToThePoolAndRunsShortWorkItself) {
  std::vector<std::thread::id> threads;
  Gateway io(echo_graph([&](const std::string&) { threads.push_back(std::this_thread::get_id()); }),
             {.threads = 1, .inline_budget = 900ms});
  for (int line = 0; line < 20; ++line) {
    io.send("line");
    io.receive(1);
  }
  EXPECT_NE(threads.front(), std::this_thread::get_id());
  EXPECT_THAT(threads, ::testing::Contains(std::this_thread::get_id()));
}

}  // namespace
}  // namespace streamhub::engine
