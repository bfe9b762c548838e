#include "libfilter/normal_form/normal_form.hpp"

#include <algorithm>
#include <iterator>

#include "common/overloaded.hpp"
#include "libfilter/normal_form/predicates.hpp"

namespace streamhub::filter {
namespace {

/// Two ORs are multiplied out only while that gives this few conjunctions.
constexpr std::size_t largest_product = 16;

/// How many key ranges multiplying out may copy: a fixed allowance, and some more for each one in the filter.
constexpr std::size_t copies_allowed = 256;
constexpr std::size_t copies_per_range = 8;

std::size_t weight(const NormalForm& form) {
  std::size_t ranges = form.size();
  for (const Conjunction& conjunction : form) {
    for (const Clause& clause : conjunction.clauses) ranges += clause.keys.size();
  }
  return ranges;
}

void absorb(Conjunction& into, Conjunction other) {
  std::ranges::move(other.clauses, std::back_inserter(into.clauses));
  into.exact = into.exact && other.exact;
}

/// Halving keeps a long chain of `<>` from taking quadratic time.
KeySet common_keys(std::span<Clause> clauses) {
  if (clauses.size() == 1) return std::move(clauses.front().keys);
  const std::size_t half = clauses.size() / 2;
  return intersection(common_keys(clauses.first(half)), common_keys(clauses.subspan(half)));
}

/// Merges the clauses on each feature. False if they contradict each other.
bool simplify(Conjunction& conjunction) {
  std::vector<Clause>& clauses = conjunction.clauses;
  std::ranges::sort(clauses, {}, &Clause::feature);
  auto kept = clauses.begin();
  for (auto run = clauses.begin(); run != clauses.end();) {
    const Feature feature = run->feature;
    auto end = run + 1;
    while (has_one_key(feature) && end != clauses.end() && end->feature == feature) ++end;
    Clause merged{feature, common_keys({run, end})};
    if (merged.keys.empty()) return false;
    *kept++ = std::move(merged);
    run = end;
  }
  clauses.erase(kept, clauses.end());
  return true;
}

NormalForm any_of(std::vector<NormalForm> alternatives) {
  NormalForm result;
  NormalForm singles;
  for (NormalForm& alternative : alternatives) {
    for (Conjunction& conjunction : alternative) {
      if (conjunction.clauses.empty()) return {std::move(conjunction)};
      (conjunction.clauses.size() == 1 ? singles : result).push_back(std::move(conjunction));
    }
  }
  // `a = 1 OR a = 2` becomes one clause, like `a IN (1, 2)`.
  const auto kind = [](const Conjunction& single) { return std::pair(single.clauses.front().feature, single.exact); };
  std::ranges::sort(singles, {}, kind);
  for (auto next = singles.begin(); next != singles.end();) {
    Conjunction& merged = result.emplace_back(std::move(*next++));
    KeySet& keys = merged.clauses.front().keys;
    for (; next != singles.end() && kind(*next) == kind(merged); ++next) {
      keys.insert(keys.end(), next->clauses.front().keys.begin(), next->clauses.front().keys.end());
    }
    tidy(keys);
  }
  return result;
}

class Normaliser {
 public:
  Normaliser(Vocabulary& vocabulary, Vocabulary::Lease& lease) : predicates_(vocabulary, lease) {}

  /// Lets through the events for which the condition has this outcome.
  NormalForm form_of(const Expression& condition, bool outcome) {
    const std::vector<Expression>& operands = condition.operands;
    const auto subject = operands.begin();
    const Overloaded cases{
        [&](const Not&) { return form_of(*subject, !outcome); },
        [&](const And&) { return join(outcome, forms_of(operands, outcome)); },
        [&](const Or&) { return join(!outcome, forms_of(operands, outcome)); },
        [&](const Between& node) { return join(outcome != node.negated, bounds_of(node, operands, outcome)); },
        [&](const Comparison& node) {
          return counted(predicates_.comparison(*subject, node.relation, operands[1], outcome));
        },
        [&](const InList& node) { return counted(predicates_.in_list(*subject, node, outcome)); },
        [&](const InArray& node) { return counted(predicates_.in_array(*subject, operands[1], node, outcome)); },
        [&](const Like& node) { return counted(predicates_.like(*subject, node, outcome)); },
        [&](const IsNull& node) { return counted(predicates_.is_null(*subject, node, outcome)); },
        [&](const Attribute& node) { return counted(predicates_.flag(node, outcome)); },
        [&](const Constant& node) { return NormalForm(node.value().boolean() == outcome ? 1 : 0); },
        [&](const Arithmetic&) { return NormalForm(); },
        [&](const Average&) { return NormalForm(); },
    };
    return std::visit(cases, condition.node);
  }

 private:
  std::vector<NormalForm> forms_of(const std::vector<Expression>& conditions, bool outcome) {
    std::vector<NormalForm> forms;
    forms.reserve(conditions.size());
    for (const Expression& condition : conditions) forms.push_back(form_of(condition, outcome));
    return forms;
  }

  std::vector<NormalForm> bounds_of(const Between& between, const std::vector<Expression>& operands, bool outcome) {
    const Relation to_low = between.negated ? Relation::less : Relation::greater_or_equal;
    const Relation to_high = between.negated ? Relation::greater : Relation::less_or_equal;
    return {counted(predicates_.comparison(operands[0], to_low, operands[1], outcome)),
            counted(predicates_.comparison(operands[0], to_high, operands[2], outcome))};
  }

  NormalForm counted(NormalForm predicate) {
    budget_ += copies_per_range * weight(predicate);
    return predicate;
  }

  NormalForm join(bool needs_all, std::vector<NormalForm> parts) {
    return needs_all ? all_of(std::move(parts)) : any_of(std::move(parts));
  }

  NormalForm all_of(std::vector<NormalForm> factors) {
    NormalForm result(1);
    for (NormalForm& factor : factors) {
      if (factor.empty()) return {};
      if (factor.size() == 1) absorb(result.front(), std::move(factor.front()));
    }
    if (!simplify(result.front())) return {};
    bool complete = true;
    for (const NormalForm& factor : factors) {
      if (factor.size() > 1 && !multiply(result, factor)) complete = false;
    }
    for (Conjunction& conjunction : result) conjunction.exact = conjunction.exact && complete;
    return result;
  }

  /// False, with nothing changed, if the product would be too large.
  bool multiply(NormalForm& form, const NormalForm& factor) {
    if (budget_ == 0 || (form.size() > 1 && form.size() * factor.size() > largest_product)) return false;
    const std::size_t copies = (weight(form) * factor.size()) + (weight(factor) * form.size());
    const bool affordable = copies <= budget_;
    budget_ = affordable ? budget_ - copies : 0;
    if (!affordable) return false;
    NormalForm product;
    for (const Conjunction& left : form) {
      for (const Conjunction& right : factor) {
        Conjunction both = left;
        absorb(both, right);
        if (simplify(both)) product.push_back(std::move(both));
      }
    }
    form = std::move(product);
    return true;
  }

  Predicates predicates_;
  std::size_t budget_ = copies_allowed;
};

}  // namespace

NormalForm normalise(const Expression& filter, Vocabulary& vocabulary, Vocabulary::Lease& lease) {
  return Normaliser(vocabulary, lease).form_of(filter, true);
}

}  // namespace streamhub::filter
