#include "security/outline.hpp"

#include <algorithm>
#include <span>

#include "libfilter/language/parser.hpp"

namespace streamhub::security {
namespace {

using filter::Expression;

bool tests_for_null(const Expression& expression) {
  return expression.as<filter::IsNull>() != nullptr || std::ranges::any_of(expression.operands, tests_for_null);
}

/// Whether hiding something could give the clause the value that helps the filter.
bool gains_by_hiding(const Expression& clause, bool helps_if_true) {
  const auto* const test = clause.as<filter::IsNull>();
  return (test != nullptr && test->negated != helps_if_true) || std::ranges::any_of(clause.operands, tests_for_null);
}

void gather_attributes(const Expression& expression, NameTree& attributes) {
  if (const auto* attribute = expression.as<filter::Attribute>()) attributes.insert(attribute->name);
  for (const Expression& operand : expression.operands) gather_attributes(operand, attributes);
}

void gather_needed(const Expression& expression, NameTree& needed) {
  const auto* const between = expression.as<filter::Between>();
  const bool is_strict = expression.as<filter::Comparison>() != nullptr || expression.as<filter::InList>() != nullptr ||
                         expression.as<filter::Like>() != nullptr || (between != nullptr && !between->negated);
  for (const Expression& operand : expression.operands) {
    if (expression.as<filter::And>() != nullptr) gather_needed(operand, needed);
    if (const auto* attribute = operand.as<filter::Attribute>();
        attribute != nullptr && is_strict && !has_average(expression))
      needed.insert(attribute->name);
  }
}

/// Copies a filter's text, with a constant in the place of each clause that the index must not test.
class Loosener {
 public:
  Loosener(std::string_view text, std::span<const std::string_view> clauses) : rest_(text), clauses_(clauses) {}

  void walk_conjuncts(const Expression& expression) {
    if (expression.as<filter::And>() == nullptr) {
      walk(expression, true, has_average(expression));
      return;
    }
    for (const Expression& operand : expression.operands) walk_conjuncts(operand);
  }

  void replace_next_clause(std::string_view with) {
    text_.append(rest_.begin(), clauses_.front().begin()).append(with);
    rest_ = {clauses_.front().end(), rest_.end()};
    has_replaced_ = true;
  }

  std::optional<std::string> finish() { return has_replaced_ ? std::optional(text_.append(rest_)) : std::nullopt; }

 private:
  void walk(const Expression& expression, bool helps_if_true, bool is_beyond_gate) {
    if (joins_conditions(expression)) {
      const bool negates = expression.as<filter::Not>() != nullptr;
      for (const Expression& operand : expression.operands) walk(operand, helps_if_true != negates, is_beyond_gate);
      return;
    }
    if (is_beyond_gate || gains_by_hiding(expression, helps_if_true))
      replace_next_clause(helps_if_true ? " TRUE " : " FALSE ");
    clauses_ = clauses_.subspan(1);
  }

  std::string_view rest_;
  std::span<const std::string_view> clauses_;
  std::string text_;
  bool has_replaced_ = false;
};

}  // namespace

Result<Outline> Outline::of(std::string_view filter, const Limits& limits) {
  const auto written = filter::parse_as_written(filter, limits);
  if (!written) return written.error();
  Loosener loosener(filter, written->clauses);
  loosener.walk_conjuncts(written->condition);
  if (written->every) loosener.replace_next_clause({});
  Outline outline{loosener.finish(), {}, written->every || has_average(written->condition)};
  gather_attributes(written->condition, outline.attributes);
  gather_needed(written->condition, outline.needed);
  if (written->every && written->every->key) gather_attributes(*written->every->key, outline.attributes);
  return outline;
}

}  // namespace streamhub::security
