#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "libfilter/event/value.hpp"
#include "libfilter/language/like_pattern.hpp"

namespace streamhub::filter {

/// A literal. Unlike a Value, it owns its text.
class Constant {
 public:
  explicit Constant(const Value& value) : scalar_(value), text_(value.text()) {}
  [[nodiscard]] Value value() const { return scalar_.is_text() ? Value(text_) : scalar_; }

 private:
  Value scalar_;
  std::string text_;
};

/// `quote.bid` has the name "quote" and the members {"bid"}.
struct Attribute {
  std::string name;
  std::vector<std::string> members;
};

/// Operands combined from left to right, with one of `+-*/` between each two. A sign is a sum with zero.
struct Arithmetic {
  std::string operators;
};

/// The operands are what is averaged and, after PER, the key.
struct Average {
  std::uint64_t window = 1;
  Value value;  ///< Whoever keeps the window sets this before each evaluation.
};

enum class Relation : std::uint8_t { equal, not_equal, less, less_or_equal, greater, greater_or_equal };

struct Comparison {
  Relation relation = Relation::equal;
};

/// The operands are the subject and the two bounds.
struct Between {
  bool negated = false;
};

struct InList {
  bool negated = false;
  std::vector<Constant> values;  ///< Sorted by `precedes`.
};

/// The operands are the element and the array.
struct InArray {
  bool negated = false;
};

struct Like {
  bool negated = false;
  std::shared_ptr<const LikePattern> pattern;
};

struct IsNull {
  bool negated = false;
};

struct Not {};
struct And {};
struct Or {};

/// A parsed filter, or a part of one. Chains of AND, OR and arithmetic are single nodes with many operands, so the
/// tree is only as deep as the filter is nested.
struct Expression {
  using Node = std::variant<Constant, Attribute, Arithmetic, Average, Comparison, Between, InList, InArray, Like,
                            IsNull, Not, And, Or>;

  Node node;
  std::vector<Expression> operands;

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&node);
  }
};

/// Values compare only within a type.
enum class Type : std::uint8_t { boolean, number, text, other };

inline Type type_of(const Value& value) {
  if (value.is_number()) return Type::number;
  if (value.is_text()) return Type::text;
  return value.is_boolean() ? Type::boolean : Type::other;
}

/// Orders by type, then by value.
inline bool precedes(const Value& left, const Value& right) {
  return type_of(left) != type_of(right) ? type_of(left) < type_of(right) : std::is_lt(compare(left, right));
}

}  // namespace streamhub::filter
