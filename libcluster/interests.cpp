#include "libcluster/interests.hpp"

#include <algorithm>
#include <numeric>

#include "common/overloaded.hpp"
#include "libcluster/hash.hpp"
#include "libfilter/language/parser.hpp"

namespace streamhub::cluster {
namespace {

using namespace filter;

constexpr std::size_t most_interests = 16;

class Collector {
 public:
  void visit(const Expression& condition) {
    const std::vector<Expression>& operands = condition.operands;
    const Overloaded cases{
        [&](const And&) {
          for (const Expression& operand : operands) visit(operand);
        },
        [&](const Or&) { visit(operands.front()); },
        [&](const Comparison& node) {
          if (node.relation != Relation::not_equal) pair(operands[0], operands[1], node.relation == Relation::equal);
        },
        [&](const Between& node) {
          if (node.negated) return;
          pair(operands[0], operands[1], false);
          pair(operands[0], operands[2], false);
        },
        [&](const InList& node) {
          if (!node.negated && !node.values.empty()) note(operands[0], node.values.front().value(), true);
        },
        [&](const InArray& node) {
          if (!node.negated) pair(operands[0], operands[1], true);
        },
        [&](const Like& node) {
          if (!node.negated && !node.pattern->prefix().empty()) note(operands[0], node.pattern->prefix(), true);
        },
        [](const auto&) {},
    };
    std::visit(cases, condition.node);
  }

  /// One interest for each attribute and kind.
  std::vector<Interest> merged() {
    const auto dimension = [](const Interest& one) {
      return std::pair(!one.is_equality, std::string_view(one.attribute));
    };
    std::ranges::sort(found_, {}, [&](const Interest& one) { return std::pair(dimension(one), one.value); });
    std::vector<Interest> interests;
    for (auto first = found_.begin(); first != found_.end() && interests.size() < most_interests;) {
      const auto end = std::ranges::upper_bound(first, found_.end(), dimension(*first), {}, dimension);
      Interest& interest = interests.emplace_back(*first);
      if (!interest.is_equality) interest.value = std::midpoint(first->value, (end - 1)->value);
      first = end;
    }
    return interests;
  }

 private:
  /// An attribute and a constant, in either order.
  void pair(const Expression& left, const Expression& right, bool is_equality) {
    if (const auto* constant = right.as<Constant>()) note(left, constant->value(), is_equality);
    if (const auto* constant = left.as<Constant>()) note(right, constant->value(), is_equality);
  }

  void note(const Expression& subject, const Value& value, bool is_equality) {
    const auto* attribute = subject.as<Attribute>();
    // A boolean splits the filters in two at best, and a fingerprint does not keep the order of texts.
    if (attribute == nullptr || !(value.is_number() || (value.is_text() && is_equality))) return;
    std::string name = attribute->name;
    for (const std::string& member : attribute->members) name.append(".").append(member);
    found_.push_back({std::move(name), is_equality, value.is_text() ? fingerprint(value.text()) : value.number()});
  }

  std::vector<Interest> found_;
};

}  // namespace

std::vector<Interest> interests_of(std::string_view filter) {
  const auto parsed = parse(filter);
  if (!parsed) return {};
  Collector collector;
  collector.visit(*parsed);
  return collector.merged();
}

}  // namespace streamhub::cluster
