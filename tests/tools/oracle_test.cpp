#include "tools/workloads/oracle.hpp"

#include <gtest/gtest.h>

#include "libfilter/library.hpp"

namespace streamhub::tools {
namespace {

Predicate predicate(const char* attribute, std::string_view relation, std::initializer_list<Value> values) {
  Predicate made{attribute, relation, {}};
  for (const Value& value : values) made.values.emplace_back(value);
  return made;
}

std::size_t count(const Predicates& predicates) {
  const std::vector<Event> events = {
      Event{{"symbol", "SAP"}, {"price", 10}},
      Event{{"symbol", "SAP"}, {"price", 20.0}},
      Event{{"symbol", "BMW"}, {"price", 20}},
      Event{{"symbol", "RWE"}},
      Event{{"price", 30.5}},
  };
  return Oracle(events).count_matches(predicates);
}

TEST(Oracle, TellsStrictBoundsFromInclusiveOnes) {
  EXPECT_EQ(count({predicate("price", "<", {20})}), 1);
  EXPECT_EQ(count({predicate("price", "<=", {20})}), 3);
  EXPECT_EQ(count({predicate("price", ">", {20})}), 1);
  EXPECT_EQ(count({predicate("price", ">=", {20})}), 3);
}

TEST(Oracle, TakesBoundsBeyondEveryValue) {
  EXPECT_EQ(count({predicate("price", "<=", {0})}), 0);
  EXPECT_EQ(count({predicate("price", ">", {0})}), 4);
  EXPECT_EQ(count({predicate("price", ">=", {99})}), 0);
}

TEST(Oracle, NeverMatchesAnAbsentAttribute) {
  EXPECT_EQ(count({predicate("symbol", "!=", {"SAP"})}), 2);
  EXPECT_EQ(count({predicate("symbol", "not_in", {"SAP", "BMW", "VOW"})}), 1);
  EXPECT_EQ(count({predicate("volume", "!=", {1})}), 0);
}

TEST(Oracle, NeedsEveryPredicateToHold) {
  EXPECT_EQ(count({}), 5);
  EXPECT_EQ(count({predicate("symbol", "in", {"SAP", "RWE"}), predicate("price", "=", {20})}), 1);
}

class OracleOnWorkload : public testing::TestWithParam<const char*> {};

TEST_P(OracleOnWorkload, AgreesWithAScanOfTheFilterTexts) {
  const auto workload = make_workload(GetParam(), 7).value();
  std::vector<Event> events(300);
  EventBatch batch;
  for (Event& event : events) {
    event = workload->event();
    batch.add(event.view().bytes()).value();
  }

  const Oracle oracle(events);
  std::size_t total = 0;
  for (int drawn = 0; drawn < 1000; ++drawn) {
    const Predicates predicates = workload->subscription();
    const auto linear = filter::make_library("linear").value();
    linear->add(filter::SubscriptionId{}, to_filter(predicates)).value();
    filter::Matches matches;
    linear->match(batch, matches);
    ASSERT_EQ(oracle.count_matches(predicates), matches.all().size()) << to_filter(predicates);
    total += matches.all().size();
  }
  EXPECT_GT(total, 0);
}

INSTANTIATE_TEST_SUITE_P(All, OracleOnWorkload, testing::Values("quotes", "ranges", "targeting", "boxes"),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace streamhub::tools
