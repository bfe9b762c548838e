#include <random>

#include "libfilter/language/evaluator.hpp"
#include "libfilter/language/parser.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/results.hpp"

namespace streamhub::filter {
namespace {

using ::testing::HasSubstr;

/// "true", "false" or "unknown".
std::string truth(std::string_view filter, std::string_view event = "{}") {
  const auto parsed = parse(filter);
  if (!parsed) return parsed.error().message;
  const Value value = evaluate(*parsed, Events{event}.batch(), 0);
  return value.is_boolean() ? fmt::format("{}", value.boolean()) : "unknown";
}

void expect_all(std::string_view expected, std::string_view event, std::initializer_list<std::string_view> filters) {
  for (const std::string_view filter : filters) EXPECT_EQ(truth(filter, event), expected) << filter;
}

std::string repeat(std::string_view text, std::size_t times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

TEST(Language, TheEmptyFilterMatchesEverything) { expect_all("true", "{}", {"", " \n"}); }

TEST(Language, AnAbsentOrNullAttributeIsUnknown) {
  for (const std::string_view event : {"{}", R"({"v":null})"}) {
    expect_all("unknown", event,
               {"v = 3", "v <> 3", "NOT v = 3", "v NOT IN (3)", "v NOT LIKE 'x'", "v", "3 NOT IN v",
                "v NOT BETWEEN 1 AND 2", "v + 1 > 0", "v OR FALSE", "v AND TRUE"});
    expect_all("true", event, {"v IS NULL", "v OR TRUE", "NOT (v AND FALSE)", "v.w IS NULL"});
  }
}

TEST(Language, UnlikeTypesCompareAsFalse) {
  expect_all("false", R"({"t":"2","n":2,"b":true,"list":[2]})",
             {"t = 2", "t <> 2", "t < 3", "t NOT IN (3)", "t NOT BETWEEN 5 AND 6", "n NOT LIKE 'x'", "b = 1",
              "b > FALSE", "list = 2", "list <> list", "2 IN n", "3 NOT IN n"});
}

TEST(Language, NumbersCompareByExactValue) {
  expect_all("true", R"({"odd":9007199254740993,"zero":-0.0,"huge":18446744073709551615})",
             {"30 = 30.0", "zero = 0", "zero IN (0)", "odd > 9007199254740992", "odd > 9007199254740992.0",
              "huge > 9223372036854775807", "huge < 18446744073709551616.0", "0xFF = 255", "7L = 7", ".5 = 0.5",
              "7E3 = 7000", "7. = 7", "1.5f = 1.5D", "-9223372036854775808 < 0", "0x1E+1 = 31", "00.5 = .5"});
}

TEST(Language, ArithmeticIsExactUntilItOverflows) {
  const std::string_view event = R"({"max":9223372036854775807,"min":-9223372036854775808,"t":"1"})";
  expect_all("true", event,
             {"5 / 2 = 2.5", "2 + 3 * 4 = 14", "10 - 3 - 2 = 5", "max - 1 < max", "max / 1 = max", "max + 1 > max",
              "min / -1 > max", "-min > max", "- -2 = 2", "max * 2 > max"});
  expect_all("unknown", event, {"1 / 0 > 0", "1 / -0.0 > 0", "t + 1 = 2", "1e308 * 10 - 1e308 * 10 = 0"});
}

TEST(Language, NotBindsLooserThanComparisonAndTighterThanAnd) {
  expect_all(
      "true", "{}",
      {"NOT 1 = 2", "NOT FALSE AND TRUE", "TRUE OR TRUE AND FALSE", "(1 < 2) = TRUE", "2 between 1 AnD 3 and 1 != 2"});
}

TEST(Language, TextIsOrderedByCodePoint) {
  expect_all("true", "{}", {"'B' < 'a'", "'z' < 'é'", "'～' < '😀'", "'09:30' < '10:00'", "'it''s' LIKE 'it_s'"});
}

TEST(Language, NamesMayBeUnicodeQuotedOrNested) {
  expect_all("true", R"({"Größe":1,"価格":2,"a b":{"in":3},"x.y":4,"say \"hi\"":5,"$_1":6,"and":7})",
             {"Größe = 1", "価格 = 2", R"("a b".in = 3)", R"("x.y" = 4)", "x.y IS NULL", R"("say ""hi""" = 5)",
              "$_1 = 6", R"("and" = 7)", "größe IS NULL"});
}

TEST(Language, InTakesListsAndArrays) {
  expect_all(
      "true", R"({"n":2.0,"tags":["x",2,null],"none":[]})",
      {"n IN (-1, 2, 'x')", "n NOT IN (1, 'x')", "'x' IN tags", "n IN tags", "'y' NOT IN tags", "1 NOT IN none"});
}

TEST(Language, LongFiltersLookIntoLargeArraysAndObjects) {
  std::string members;
  std::string elements;
  std::string filter = "o.twice = 2";
  for (int n = 0; n < 20'000; ++n) {
    members += fmt::format(R"("k{0}":{0},)", n);
    elements += fmt::format("{},", 2 * n);
    filter += fmt::format(" AND o.k{0} = {0} AND {0} {1}IN l", n, n % 2 == 0 ? "" : "NOT ");
  }
  const std::string event = fmt::format(R"({{"o":{{"twice":1,{}"twice":2}},"l":[{}"x",null,[]]}})", members, elements);
  EXPECT_EQ(truth(filter + " AND o.twice = 2 AND o.none IS NULL AND 'x' IN l AND 2.0 IN l AND o NOT IN l", event),
            "true");
}

TEST(Language, AnErrorNamesTheColumnAndWhatWasExpected) {
  for (const auto& [filter, message] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"price >", "column 8: expected an attribute, a number or a text in single quotes, found the end"},
           {"é = 1 b", "column 7: expected AND, OR or the end of the filter, found 'b'"},
           {"a = 1 AND\n  (b = 2", "line 2, column 9: expected ')'"},
           {"a = NULL", "IS NULL"},
           {"a == 1", "single ="},
           {"a = ‘x’", "straight single quotes"},
           {"a = 'x", "column 5: this quote is never closed"},
           {"a = 010", "ambiguous"},
           {"a = 9223372036854775808", "64-bit"},
           {"a = 1e999", "range of a double"},
           {"a + 1", "expected a comparison"},
           {"a NOT 1", "expected BETWEEN, IN or LIKE"},
           {"a IN ()", "column 7"},
           {"a LIKE 'x!' ESCAPE '!'", "ends with its escape"},
           {"a LIKE 'x' ESCAPE '!!'", "one character"},
           {"a = '\xff'", "not UTF-8"},
       }) {
    EXPECT_THAT(outcome(parse(filter)), HasSubstr(std::string(message)));
  }
}

TEST(Language, IsAcceptedUpToEachLimitAndNoFurther) {
  EXPECT_EQ(truth(repeat("NOT (", 100) + "TRUE" + repeat(")", 100)), "true");
  for (const std::string_view level : {"(", "NOT ", "-", "a."}) {
    EXPECT_THAT(outcome(parse(repeat(level, 201) + "a")), HasSubstr("limits.nesting"));
  }
  constexpr std::size_t deepest = Limits::deepest_nesting;
  EXPECT_OK(parse(repeat("(", deepest) + "a" + repeat(")", deepest), {.nesting = deepest}));
  EXPECT_OK(parse(repeat("a", mebibyte)));
  EXPECT_THAT(outcome(parse(repeat("a", mebibyte + 1))), HasSubstr("limits.filter_size"));
}

TEST(Like, EscapesAndCountsCodePoints) {
  expect_all("true", R"({"s":"a_😀\n%"})",
             {"s LIKE 'a!___!%' ESCAPE '!'", "s LIKE 'a%'", "s LIKE '%😀_%'", "s LIKE '%é%' ESCAPE 'é'",
              "s NOT LIKE '____'", "'!' LIKE '!!' ESCAPE '!'"});
}

/// The textbook table, over letters that stand for whole code points.
bool like_by_table(std::string_view pattern, std::string_view text) {
  std::vector<bool> reached(text.size() + 1);
  reached[0] = true;
  for (const char wanted : pattern) {
    std::vector<bool> next(reached.size());
    for (std::size_t end = 0; end <= text.size(); ++end) {
      next[end] = wanted == '%' ? reached[end] || (end > 0 && next[end - 1])
                                : end > 0 && reached[end - 1] && (wanted == '_' || wanted == text[end - 1]);
    }
    reached = next;
  }
  return reached.back();
}

TEST(Like, AgreesWithTheTextbookAlgorithm) {
  std::mt19937 random(1);
  const auto draw = [&](std::string_view letters, std::size_t longest) {
    std::string text(random() % (longest + 1), ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    return text;
  };
  const auto widen = [](std::string_view letters) {
    std::string text;
    for (const char letter : letters) text += letter == 'b' ? std::string("😀") : std::string(1, letter);
    return text;
  };
  std::size_t matched = 0;
  for (int round = 0; round < 20'000; ++round) {
    const bool long_pieces = round % 50 == 0;
    const std::string pattern = long_pieces ? "%" + draw("aaa_____", 200) + "b%" : draw("ab_%%", 7);
    const std::string text = long_pieces ? draw(repeat("a", 60) + "b", 400) : draw("ab", 8);
    const bool expected = like_by_table(pattern, text);
    ASSERT_EQ(LikePattern::compile(widen(pattern), "").value().matches(widen(text)), expected)
        << pattern << " " << text;
    matched += expected ? 1 : 0;
  }
  EXPECT_GT(matched, 2000U);
}

TEST(Like, NeverBacktracks) {
  const std::string text = repeat("y", mebibyte);
  EXPECT_FALSE(LikePattern::compile(repeat("%y_", 50'000) + "%!%", "").value().matches(text));
  EXPECT_FALSE(LikePattern::compile("%" + repeat("y", 100'000) + "!%", "").value().matches(text));
}

}  // namespace
}  // namespace streamhub::filter
