#include "engine/mover.hpp"

#include "tests/engine/word_count.hpp"
#include "tests/support/results.hpp"

namespace streamhub::engine {
namespace {

using namespace std::chrono_literals;
using namespace word_count;
using ::testing::HasSubstr;

constexpr SliceId counter{operators.count, 0};
constexpr HostId first{1};
constexpr HostId second{2};

/// Two hosts with a perfect network between them. The first starts with every slice.
class TwoHosts : public testing::Test {
 protected:
  struct Node {
    Node(const Graph& graph, HostId id, const Routes& routes)
        : host(graph, id, routes, {.window = {.batches = 2}}), mover(host, graph, {}) {}

    Host host;
    Mover mover;
    bool frozen = false;
  };

  static Layout starting_layout(const Graph& graph) {
    Layout layout{.addresses = {{first, ""}, {second, ""}}};
    for (const SliceId slice : graph.slices()) layout.routes[slice].host = first;
    return layout;
  }

  Node& node(HostId id) { return id == first ? one : two; }

  void settle() {
    for (bool busy = true; std::exchange(busy, false);) {
      for (const HostId id : {first, second}) {
        if (node(id).frozen) continue;
        for (; auto task = node(id).host.start_task(now); busy = true) {
          task->run();
          node(id).host.finish_task(std::move(*task), 1ms, now);
        }
        for (Parcel& parcel : node(id).host.take_mail()) {
          node(parcel.peer).mover.accept({id, std::move(parcel.message)}, now);
          busy = true;
        }
      }
    }
  }

  void take_step(Step step) {
    Move& move = layout.moves.at(0);
    move.step = step;
    if (step == Step::clearing) layout.routes[counter] = {move.target, move.id};
    for (const HostId id : {first, second}) node(id).mover.follow(layout, now);
    settle();
  }

  void begin_move(HostId target) {
    last_move = next(last_move);
    layout.moves = {{last_move, counter, layout.routes[counter].host, target}};
    take_step(Step::creating);
    take_step(Step::copying);
  }

  void count(const std::string& word, int times) {
    Emitter out;
    while (times-- > 0) out.unicast(operators.split, 0, std::make_shared<Line>(word));
    one.host.send(gateway, out, now);
  }

  Tally tally() {
    settle();
    Emitter out;
    out.broadcast(operators.count, std::make_shared<Report>(true));
    one.host.send(gateway, out, now);
    settle();
    return merge(one.host.receive(gateway, now));
  }

  Progress progress() { return node(layout.moves.at(0).source).mover.progress().at(last_move); }

  Graph graph = make_graph(1, 1);
  Layout layout = starting_layout(graph);
  Node one{graph, first, layout.routes};
  Node two{graph, second, layout.routes};
  MoveId last_move{};
  Time now;
};

TEST_F(TwoHosts, ASliceMovesAwayAndBackWithItsCreditUsedUp) {
  for (const HostId target : {second, first}) {
    begin_move(target);
    node(layout.moves.at(0).source).host.set_paused(counter, true);
    count("word", 20);
    settle();
    ASSERT_FALSE(one.host.has_credit(gateway));
    take_step(Step::switching);
    EXPECT_TRUE(node(target).host.holds(counter));
    EXPECT_TRUE(one.host.has_credit(gateway));
    take_step(Step::clearing);
    EXPECT_EQ(progress().reached, Milestone::cleared);
  }
  EXPECT_EQ(tally(), (Tally{{"word", 40}}));
}

TEST_F(TwoHosts, ASliceNeverStopsForATargetThatIsFrozenAndTheMoveFailsInTime) {
  begin_move(second);
  two.frozen = true;
  take_step(Step::switching);
  count("word", 5);
  EXPECT_EQ(tally(), (Tally{{"word", 5}}));

  one.mover.tick(now += 61s);
  EXPECT_THAT(progress().failure, HasSubstr("(migration.timeout)"));
  two.frozen = false;
  count("word", 5);
  EXPECT_EQ(tally(), (Tally{{"word", 10}}));
  EXPECT_FALSE(two.host.holds(counter));
}

TEST_F(TwoHosts, AnUndoneMoveLeavesTheSliceWorking) {
  count("word", 3);
  begin_move(second);
  take_step(Step::undoing);
  EXPECT_EQ(progress().reached, Milestone::failed);
  count("word", 3);
  EXPECT_EQ(tally(), (Tally{{"word", 6}}));
}

}  // namespace
}  // namespace streamhub::engine
