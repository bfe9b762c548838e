#include "engine/host.hpp"

#include <random>

#include "tests/engine/word_count.hpp"
#include "tests/support/results.hpp"

namespace streamhub::engine {
namespace {

using namespace std::chrono_literals;
using namespace word_count;
using ::testing::HasSubstr;

constexpr SliceId splitter{operators.split, 0};
constexpr SliceId counter{operators.count, 0};

/// A host on a fake clock, on which every task takes the same time.
struct Rig {
  explicit Rig(std::uint16_t splitters = 1, std::uint16_t counters = 1, HostOptions options = {})
      : graph(make_graph(splitters, counters)), host(graph, options) {}

  void send(std::string line) {
    Emitter out;
    out.anycast(operators.split, std::make_shared<Line>(std::move(line)));
    host.send(gateway, out, now);
  }

  void ask_for_report() {
    Emitter out;
    out.broadcast(operators.count, std::make_shared<Report>(true));
    host.send(gateway, out, now);
  }

  void finish(Task task) {
    task.run();
    host.finish_task(std::move(task), task_time, now += task_time);
  }

  void settle() {
    while (auto task = host.start_task(now)) finish(std::move(*task));
  }

  Tally tally() {
    settle();
    ask_for_report();
    settle();
    return merge(host.receive(gateway, now));
  }

  Graph graph;
  Host host;
  Time now;
  Duration task_time = 1ms;
};

TEST(Graph, RefusesACycleThatPassesNoGateway) {
  Graph graph = make_graph(1, 1);
  EXPECT_THAT(outcome(graph.connect(operators.count, operators.split)), HasSubstr("from count to split would close"));
  EXPECT_FALSE(graph.connect(operators.split, operators.split));
  EXPECT_OK(graph.connect(operators.split, operators.io));
}

TEST(Host, CountsWordsHoweverItsTasksInterleave) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Rig rig(3, 4, {.window = {.batches = 1 + (seed % 4)}});
    rig.task_time = seed % 2 == 0 ? 1us : 1000us;
    Tally expected;
    std::vector<Task> running;
    for (int step = 0; step < 600 || !running.empty(); ++step) {
      const auto choice = step < 600 ? random() % 3 : 2;
      if (choice == 0 && rig.host.has_credit(gateway)) {
        const std::string word = std::to_string(random() % 20);
        rig.send(word + " the");
        ++expected[word];
        ++expected["the"];
      } else if (choice == 1 && rig.host.has_ready_task()) {
        running.push_back(*rig.host.start_task(rig.now));
      } else if (choice == 2 && !running.empty()) {
        std::swap(running[random() % running.size()], running.back());
        rig.finish(std::move(running.back()));
        running.pop_back();
      }
    }
    ASSERT_EQ(rig.tally(), expected) << "seed " << seed;
  }
}

TEST(Host, RunsReadsSideBySideAndReleasesThemInOrder) {
  Rig rig;
  rig.send("first");
  rig.send("second");
  Task first = *rig.host.start_task(rig.now);
  rig.finish(*rig.host.start_task(rig.now));
  EXPECT_FALSE(rig.host.has_input(counter));
  rig.finish(std::move(first));
  EXPECT_EQ(rig.host.start_task(rig.now)->input.front().as<Counts>()->content, (Tally{{"first", 1}}));
}

TEST(Host, RunsAWriteAlone) {
  Rig rig;
  rig.ask_for_report();
  Task reading = *rig.host.start_task(rig.now);
  rig.send("word");
  rig.finish(*rig.host.start_task(rig.now));
  rig.ask_for_report();
  EXPECT_FALSE(rig.host.has_ready_task());
  rig.finish(std::move(reading));
  EXPECT_EQ(rig.host.start_task(rig.now)->access, Access::write);
  EXPECT_FALSE(rig.host.has_ready_task());
}

TEST(Host, AWriteWaitsForOneErrandBesideItsSliceButNotForAChainOfThem) {
  Rig rig;
  std::function<void(Time)> again = [&](Time /*now*/) { rig.host.add_errand({counter, [] {}, again}); };
  again(rig.now);
  Task errand = *rig.host.start_task(rig.now);
  rig.send("word");
  rig.finish(*rig.host.start_task(rig.now));
  EXPECT_FALSE(rig.host.has_ready_task());
  rig.finish(std::move(errand));
  EXPECT_EQ(rig.host.start_task(rig.now)->access, Access::write);
  EXPECT_FALSE(rig.host.has_ready_task());
}

TEST(Host, BroadcastsOneBatchWithoutCopyingIt) {
  Rig rig(1, 2);
  rig.ask_for_report();
  const Task one = *rig.host.start_task(rig.now);
  const Task other = *rig.host.start_task(rig.now);
  EXPECT_NE(one.slice, other.slice);
  EXPECT_EQ(one.input.front().batch, other.input.front().batch);
}

TEST(Host, AnycastAvoidsASliceThatIsBehind) {
  Rig rig(2, 1);
  rig.host.set_paused(splitter, true);
  for (int line = 0; line < 10; ++line) {
    rig.send("word");
    rig.settle();
  }
  EXPECT_EQ(rig.host.probe(splitter).queued, 1U);
}

TEST(Host, AStalledSliceStopsTheGatewayAndLosesNothing) {
  Rig rig(1, 1, {.window = {.batches = 2}});
  rig.host.set_paused(counter, true);
  std::uint64_t sent = 0;
  for (; rig.host.has_credit(gateway) && sent < 100; ++sent) {
    rig.send("word");
    rig.settle();
  }
  EXPECT_EQ(sent, 6U);  // two in each link, and one more that has stopped each sender
  EXPECT_EQ(rig.host.probe(splitter).credit_stalls, 1U);
  rig.host.set_paused(counter, false);
  EXPECT_EQ(rig.tally(), (Tally{{"word", sent}}));
}

TEST(Host, PassesABatchLargerThanTheWindow) {
  Rig rig(1, 1, {.window = {.bytes = 1}});
  rig.send("a b a");
  EXPECT_EQ(rig.tally(), (Tally{{"a", 2}, {"b", 1}}));
}

TEST(Host, ControlOvertakesDataAndNeedsNoCredit) {
  Rig rig(1, 1, {.window = {.batches = 1}});
  for (int report = 0; report < 3; ++report) rig.ask_for_report();
  ASSERT_FALSE(rig.host.has_credit(gateway));
  Emitter out;
  out.send_control(counter, std::make_shared<Counts>(Tally{{"urgent", 1}}));
  rig.host.send(gateway, out, rig.now);
  rig.settle();
  EXPECT_EQ(rig.host.receive(gateway, rig.now).at(0).as<Counts>()->content, (Tally{{"urgent", 1}}));
}

TEST(Host, GroupsBatchesOnlyWhileTheyAreQuickToHandle) {
  for (const auto& [task_time, expected] : {std::pair(1us, 5U), std::pair(1000us, 1U)}) {
    Rig rig;
    rig.task_time = task_time;
    rig.send("warm");
    rig.settle();
    for (int line = 0; line < 5; ++line) rig.send("word");
    EXPECT_FALSE(rig.host.start_task(rig.now, task_time / 2));
    EXPECT_EQ(rig.host.start_task(rig.now)->input.size(), expected);
  }
}

TEST(Host, ProbesEachSlice) {
  Rig rig;
  rig.send("two words");
  rig.now += 5ms;
  rig.settle();
  const Probe probe = rig.host.probe(splitter);
  EXPECT_EQ(probe.queueing, 5ms);
  EXPECT_EQ(probe.busy, 1ms);
  EXPECT_EQ(std::tuple(probe.batches_in, probe.bytes_in, probe.batches_out), std::tuple(1U, 64U, 2U));
}

TEST(Host, ARestoredSliceSkipsTheInputThatItsSnapshotIncludes) {
  Rig original;
  original.send("a b");
  original.settle();
  const std::string snapshot =
      save_slice(original.graph, counter, original.host.handler(counter), original.host.position(counter));

  Rig copy;
  copy.host.set_paused(counter, true);
  copy.send("a b");
  copy.send("b c");
  copy.settle();
  copy.host.restore(counter, load_slice(copy.graph, counter, snapshot).value());
  copy.host.set_paused(counter, false);
  EXPECT_EQ(copy.tally(), (Tally{{"a", 1}, {"b", 2}, {"c", 1}}));

  EXPECT_THAT(outcome(load_slice(copy.graph, splitter, snapshot)), HasSubstr("of slice 'count:0', not of split:0"));
  EXPECT_THAT(outcome(load_slice(copy.graph, counter, snapshot.substr(0, 40))), HasSubstr("damaged"));
}

}  // namespace
}  // namespace streamhub::engine
