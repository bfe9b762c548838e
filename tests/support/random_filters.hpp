#pragma once

#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace streamhub {

/// Seeded filters and events over few attributes and values, so that they often meet exactly at a bound.
class RandomFilters {
 public:
  explicit RandomFilters(std::uint64_t seed) : random_(seed), spread_(pick<std::size_t>({4, 30, 1000})) {}

  std::size_t below(std::size_t end) { return random_() % end; }

  /// Any construct of the language.
  std::string filter(int depth = 3) {
    if (depth == 0 || below(4) == 0) return predicate();
    if (below(5) == 0) return fmt::format("NOT ({})", filter(depth - 1));
    std::vector<std::string> parts(2 + below(3));
    for (std::string& part : parts) part = filter(depth - 1);
    return fmt::format("({})", fmt::join(parts, below(2) == 0 ? " AND " : " OR "));
  }

  /// The kind that fills large cells: an optional equality, and a few ranges.
  std::string plain_filter() {
    std::vector<std::string> parts;
    if (below(3) == 0) parts.push_back(fmt::format("s = {}", pick<std::string>({"'a'", "'ab'"})));
    for (std::size_t count = 1 + below(3); count > 0; --count) {
      const auto name = pick<std::string>({"a", "b", "c", "o.x"});
      const std::size_t low = below(spread_);
      parts.push_back(below(2) == 0 ? fmt::format("{} BETWEEN {} AND {}", name, low, low + below(spread_))
                                    : fmt::format("{} {} {}", name, relation(), low));
    }
    if (below(20) == 0) parts.emplace_back("d IS NULL AND e IS NULL AND f IS NULL AND g IS NULL AND tags IS NOT NULL");
    return fmt::format("{}", fmt::join(parts, " AND "));
  }

  std::string event() {
    std::vector<std::string> members;
    for (const char* name : {"a", "b", "c", "s", "a"}) {
      if (below(6) != 0) members.push_back(fmt::format(R"("{}":{})", name, json(name[0] == 's')));
    }
    for (std::size_t count = below(3); count > 0; --count) {
      members.push_back(below(4) == 0 ? R"("o":{"y":1})" : fmt::format(R"("o":{{"x":{}}})", json(false)));
    }
    if (below(3) != 0) members.push_back(fmt::format(R"("tags":[{},{},{}])", json(true), json(true), json(false)));
    return fmt::format("{{{}}}", fmt::join(members, ","));
  }

 private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string relation() { return pick<std::string>({"=", "<>", "<", "<=", ">", ">="}); }
  std::string maybe_not() { return below(3) == 0 ? "NOT " : ""; }

  std::string number() {
    if (below(8) != 0) return std::to_string(below(spread_)) + pick<std::string>({"", "", ".0", ".5"});
    return pick<std::string>({"-0.0", "-1", "5e-324", "-5e-324", "9007199254740991", "9007199254740992",
                              "9007199254740993", "9007199254740992.0", "-9007199254740993", "9223372036854775807",
                              "-9223372036854775808", "1e308"});
  }

  std::string text() {
    return pick<std::string>({"", "a", "ab", "abc", "b", "é", "2024-01-09", "2024-01-31", std::string(32, 'p') + "a",
                              std::string(32, 'p') + "b"});
  }

  std::string scalar(bool mostly_text, char quote) {
    if (below(12) == 0) return pick<std::string>({"true", "false"});
    return (below(8) == 0) != mostly_text ? quote + text() + quote : number();
  }

  std::string json(bool mostly_text) {
    return below(15) == 0 ? pick<std::string>({"null", "[1]", "{}", "18446744073709551615"}) : scalar(mostly_text, '"');
  }

  std::string predicate() {
    const auto name = pick<std::string>({"a", "b", "c", "s", "s", "o.x", "o", "never"});
    const auto literal = [&] { return scalar(name == "s", '\''); };
    // Braces make the arguments draw their random numbers in order.
    const auto join = [](std::initializer_list<std::string> words) { return fmt::format("{}", fmt::join(words, " ")); };
    switch (below(13)) {
      case 0: return join({name, maybe_not(), "BETWEEN", literal(), "AND", literal()});
      case 1:
      case 2: return join({name, maybe_not(), "IN (", literal(), ",", literal(), ",", literal(), ")"});
      case 3:
      case 4:
        return join(
            {"s", maybe_not(), "LIKE", "'" + text().append(pick<std::string>({"", "%", "%", "_", "%b"})) + "'"});
      case 5: return join({name, "IS", maybe_not(), "NULL"});
      case 6: return join({scalar(true, '\''), maybe_not(), "IN", pick<std::string>({"tags", "tags", name})});
      case 7: return join({literal(), relation(), name});
      case 8: return join({name, pick<std::string>({"+", "-", "*", "/"}), "b", relation(), number()});
      case 9: return pick<std::string>({name, name, "TRUE", "FALSE", "a > b"});
      default: return join({name, relation(), literal()});
    }
  }

  std::mt19937_64 random_;
  std::size_t spread_;
};

}  // namespace streamhub
