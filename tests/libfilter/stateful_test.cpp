#include <cmath>
#include <limits>
#include <random>

#include "libfilter/language/parser.hpp"
#include "libfilter/stateful/window.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/results.hpp"

namespace streamhub::filter {
namespace {

using ::testing::HasSubstr;

constexpr SubscriptionId one{1};

std::unique_ptr<Library> library_with(const StateLimits& limits) {
  return make_library(default_library, {.state = limits}).value();
}

/// One character per event: `x` for a match, and `.` for none.
std::string pattern_of(Library& library, const Events& events) {
  std::string pattern;
  for (const auto& ids : sorted_advance(library, events)) pattern += ids.empty() ? '.' : 'x';
  return pattern;
}

std::string pattern_of(std::string_view filter, const Events& events, const StateLimits& limits = {}) {
  const auto library = library_with(limits);
  const Result<> added = library->add(one, filter);
  return added ? pattern_of(*library, events) : added.error().message;
}

/// Events that have these JSON values as `v`.
Events values(std::initializer_list<std::string_view> jsons) {
  Events events;
  for (const std::string_view json : jsons) events.add(fmt::format(R"({{"v":{}}})", json));
  return events;
}

TEST(Average, IsOfEarlierEventsAndUnknownUntilTheWindowIsFull) {
  const Events events = values({"1", "2", "6", "0"});
  EXPECT_EQ(pattern_of("AVG(v, 2) IS NULL", events), "xx..");
  EXPECT_EQ(pattern_of("AVG(v, 2) = 1.5", events), "..x.");
  EXPECT_EQ(pattern_of("avg(2 * v, 2) = 8", events), "...x");
  EXPECT_EQ(pattern_of("NOT v > AVG(v, 2)", events), "...x");
  EXPECT_EQ(pattern_of("AVG(v, 1) > AVG(v, 3)", events), "...x");
}

TEST(Average, TakesInJustWhatPassesTheConjunctsWithoutAnAverage) {
  const Events events = values({"1", "100", "2"});
  EXPECT_EQ(pattern_of("v > AVG(v, 1) AND v < 50", events), "..x");
  EXPECT_EQ(pattern_of("v > 0 AND (v < 50 AND v > AVG(v, 1))", events), "..x");
  EXPECT_EQ(pattern_of("v > 50 OR AVG(v, 1) = 100", events), ".xx");
}

TEST(Average, PassesOverWhatIsNoFiniteNumber) {
  EXPECT_EQ(pattern_of("AVG(v * 10, 1) = 10", values({"1", "null", R"("2")", "1e308", "3", "4"})), ".xxxx.");
}

TEST(Window, KeepsNoTraceOfWhatHasLeft) {
  std::mt19937_64 random(1);
  const auto any_double = [&] {
    const auto significand = static_cast<double>(static_cast<std::int64_t>(random()));
    return std::ldexp(significand, static_cast<int>(random() % 2100) - 1140);
  };
  Window window(3);
  for (int round = 0; round < 20'000; ++round) {
    const double number = any_double();
    for (int copy = 0; copy < 3; ++copy) window.push(number);
    ASSERT_EQ(window.average().number(), number);

    const double cancelled = any_double();
    for (const double next : {cancelled, -4.5, -cancelled}) window.push(next);
    ASSERT_EQ(window.average().number(), -1.5);
  }
}

TEST(Window, AveragesTheExtremes) {
  using Double = std::numeric_limits<double>;
  Window window(1000);
  for (const double number : {Double::max(), Double::lowest(), Double::denorm_min(), -Double::denorm_min(), 0.0, 0.1}) {
    for (int copy = 0; copy < 1000; ++copy) window.push(number);
    EXPECT_EQ(window.average().number(), number);
  }
}

TEST(Every, CountsTheEventsThatMeetAllTheRest) {
  const Events events = values({"1", "2", "0", "3", "4", "5"});
  EXPECT_EQ(pattern_of("every 3", events), "..x..x");
  EXPECT_EQ(pattern_of("v = 1 OR v > 2 EVERY 2", events), "...x.x");
  EXPECT_EQ(pattern_of("v > AVG(v, 1) EVERY 3", events), "....x.");
}

TEST(Per, KeysAreOneWhenTheyAreEqual) {
  EXPECT_EQ(pattern_of("EVERY 2 PER v", values({"30", R"("30")", "30.0", "0", "false", "-0.0", "true"})), "..x..x.");
  EXPECT_EQ(pattern_of("EVERY 2 PER v", values({"9007199254740993", "9007199254740992", "9007199254740992.0"})), "..x");
  EXPECT_EQ(pattern_of("EVERY 1 PER v.id", values({R"({"id":1})", "{}", R"({"id":[1]})"})), "x..");
}

TEST(StatefulSyntax, ReservesNoWords) {
  const Events events{R"({"avg":1,"every":true,"per":2})", R"({"avg":3,"every":true,"per":2})"};
  EXPECT_EQ(pattern_of("every AND avg < per", events), "x.");
  EXPECT_EQ(pattern_of("every EVERY 2 PER per", events), ".x");
  EXPECT_EQ(pattern_of("avg > AVG(avg, 1 PER per)", events), ".x");
}

TEST(StatefulSyntax, NamesEachMistake) {
  for (const auto& [filter, message] : {
           std::pair("v > AVG(v)", "column 10: expected ',' and the size of the window"),
           std::pair("v > AVG(v, 0)", "column 12: expected a whole number of events"),
           std::pair("v > AVG(v, 2 PER 3)", "column 18: expected the name of an attribute"),
           std::pair("v > AVG(AVG(v, 2), 2)", "column 5: an AVG cannot hold another"),
           std::pair("AVG(v, 2)", "expected a comparison"),
           std::pair("v > 1 EVERY 2.5", "column 13: expected a whole number of events"),
           std::pair("v > 1 EVERY 2 AND v < 5", "column 15: expected the end of the filter"),
           std::pair("(v > 1 EVERY 2)", "column 8: expected ')'"),
       }) {
    EXPECT_THAT(outcome(parse(filter)), HasSubstr(message)) << filter;
  }
}

TEST(StateLimits, RefuseAFilterByName) {
  EXPECT_EQ(pattern_of("v > AVG(v, 100000) AND v > AVG(v, 700 PER v) EVERY 9 PER v", {}, {.size = 80 * mebibyte}), "");
  EXPECT_EQ(pattern_of("v > AVG(v, 700 PER v)", {}), "");
  EXPECT_THAT(pattern_of("v > AVG(v, 100001)", {}), HasSubstr("limit of 100,000 (state.window)"));
  EXPECT_THAT(pattern_of("AVG(v, 400 PER v) > AVG(v, 500 PER v)", {}), HasSubstr("limit of 64 MiB (state.size)"));
  EXPECT_THAT(pattern_of("EVERY 2 PER v", {}, {.size = mebibyte}), HasSubstr("(state.size)"));
}

TEST(StateLimits, LibrariesOfOneAccountShareItsTotal) {
  StateAccount account;
  const auto first = library_with({.total_size = 6 * mebibyte, .account = &account});
  const auto second = library_with({.total_size = 6 * mebibyte, .account = &account});
  ASSERT_OK(first->add(one, "EVERY 2 PER v"));
  ASSERT_OK(first->replace(one, "EVERY 3 PER v"));
  EXPECT_THAT(second->add(one, "EVERY 2 PER v").error().message, HasSubstr("(state.total_size)"));
  first->remove(one);
  EXPECT_EQ(account.reserved, 0U);
  ASSERT_OK(second->add(one, "EVERY 2 PER v"));
}

TEST(StateLimits, ForgottenAndOverlongKeysAreCounted) {
  StateAccount account;
  pattern_of("EVERY 2 PER v", values({"1", "2", "3", R"("long")"}), {.keys = 2, .key_size = 3, .account = &account});
  EXPECT_EQ(account.keys_lost, 2U);
}

TEST(StateLimits, AKeyWithoutANumberTakesNoRoom) {
  Events events;
  for (const char* json : {R"({"k":1,"x":1})", R"({"k":2})", R"({"k":3})", R"({"k":1,"x":5})"}) events.add(json);
  EXPECT_EQ(pattern_of("x > AVG(x, 1 PER k)", events, {.keys = 2}), "...x");
}

TEST(StatefulErrors, SayWhatIsMeant) {
  EXPECT_THAT(pattern_of("SUM(v, 2) > 1", {}), HasSubstr("the only one is AVG"));
  EXPECT_THAT(pattern_of("v > AVG(v, 2) PER s", {}), HasSubstr("PER stands inside"));
}

TEST(StateLimits, AnOverlongKeyIsAbsent) {
  EXPECT_EQ(pattern_of("EVERY 1 PER v", values({R"("ab")", R"("abc")", "12345"}), {.key_size = 2}), "x.x");
}

TEST(StateLimits, TheLeastRecentlyUsedKeyGoesAlsoAfterARestoreUnderOtherLimits) {
  const auto original = library_with({.keys = 2});
  ASSERT_OK(original->add(one, "EVERY 3 PER v"));
  EXPECT_EQ(pattern_of(*original, values({"1", "2", "2", "1"})), "....");
  const auto copy = library_with({});
  ASSERT_OK(copy->restore(original->snapshot()));
  for (Library* library : {original.get(), copy.get()}) EXPECT_EQ(pattern_of(*library, values({"3", "1", "2"})), ".x.");
}

TEST(StatefulLibrary, KeepsItsStateThroughRefusalsAndReads) {
  const auto library = library_with({});
  const Events event{"{}"};
  ASSERT_OK(library->add(one, "EVERY 2"));
  EXPECT_EQ(pattern_of(*library, event), ".");

  EXPECT_THAT(outcome(library->add(one, "EVERY 5")), HasSubstr("exists already"));
  EXPECT_THAT(outcome(library->replace(one, "v > AVG(v, 999999)")), HasSubstr("state.window"));
  EXPECT_THAT(outcome(library->restore(library->snapshot() + "x")), HasSubstr("damaged"));
  EXPECT_EQ(sorted_matches(*library, event), IdLists(1));
  EXPECT_EQ(pattern_of(*library, event), "x");
}

}  // namespace
}  // namespace streamhub::filter
