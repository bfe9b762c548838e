// The model test compares `counting` with `linear`. These are the cases that random filters seldom reach.

#include <random>
#include <set>

#include "libfilter/counting/predicate_list.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/results.hpp"

namespace streamhub::filter::counting {
namespace {

TEST(Counting, AClauseThatHoldsTwiceDoesNotMakeUpForOneThatFails) {
  const auto library = make_library("counting").value();
  ASSERT_OK(library->add(SubscriptionId{1}, "('a' IN tags OR 'b' IN tags) AND n = 1"));
  ASSERT_OK(library->add(SubscriptionId{2}, "(s LIKE 'a%' OR s LIKE 'ab%') AND n = 1"));
  ASSERT_OK(library->add(SubscriptionId{3}, "'a' IN tags AND n = 1"));
  const Events events{R"({"tags":["a","b","a"],"s":"abc","n":2})", R"({"tags":["a","b","a"],"s":"abc","n":1})"};
  EXPECT_EQ(sorted_matches(*library, events), (IdLists{{}, {1, 2, 3}}));
}

TEST(Counting, LibrariesThatShareAThreadDoNotShareCounts) {
  const auto one = make_library("counting").value();
  const auto other = make_library("counting").value();
  ASSERT_OK(one->add(SubscriptionId{1}, "a = 1 AND b = 1"));
  ASSERT_OK(other->add(SubscriptionId{1}, "a = 1 AND b = 1"));
  EXPECT_EQ(sorted_matches(*one, {R"({"a":1})"}), IdLists(1));
  EXPECT_EQ(sorted_matches(*other, {R"({"b":1})"}), IdLists(1));
}

TEST(PredicateList, StaysSortedWhileChunksSplitAndEmpty) {
  using Pair = std::pair<Key, Key>;
  std::mt19937 random(1);
  PredicateList list;
  std::set<Pair> model;
  for (int step = 0; step < 30'000; ++step) {
    const Pair keys{random() % 100, random() % 20};
    if (step < 5000 && random() % 4 != 0) {
      list.find_or_add({keys.first, keys.second});
      model.insert(keys);
    } else if (model.erase(keys) == 1) {
      list.erase({keys.first, keys.second});
    }
    if (step % 100 != 0) continue;
    std::vector<Pair> visited;
    list.traverse({keys.first, keys.second}, [&](const Predicate& predicate) {
      visited.emplace_back(predicate.keys.first, predicate.keys.last);
      return true;
    });
    ASSERT_EQ(visited, std::vector(model.lower_bound(keys), model.end())) << "step " << step;
  }
}

}  // namespace
}  // namespace streamhub::filter::counting
