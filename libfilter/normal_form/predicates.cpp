#include "libfilter/normal_form/predicates.hpp"

#include <cmath>

namespace streamhub::filter {
namespace {

/// A longer prefix is cut, which bounds the lookups that an event's text needs.
constexpr std::size_t longest_prefix = 32;

/// From 2^53 on, several integers round to one double, and so share a key.
bool has_own_key(const Value& constant) { return !constant.is_number() || std::abs(constant.number()) < 0x1p53; }

KeyRange keys_of(Type type) {
  if (type == Type::number) return keys::numbers;
  return type == Type::text ? keys::texts : keys::booleans;
}

Relation mirrored(Relation relation) {
  switch (relation) {
    case Relation::less: return Relation::greater;
    case Relation::less_or_equal: return Relation::greater_or_equal;
    case Relation::greater: return Relation::less;
    case Relation::greater_or_equal: return Relation::less_or_equal;
    default: return relation;
  }
}

}  // namespace

NormalForm Predicates::comparison(const Expression& left, Relation relation, const Expression& right, bool outcome) {
  if (left.as<Constant>() != nullptr && right.as<Attribute>() != nullptr) {
    return comparison(right, mirrored(relation), left, outcome);  // NOLINT(readability-suspicious-call-argument)
  }
  const auto* attribute = left.as<Attribute>();
  const auto* constant = right.as<Constant>();
  if (attribute == nullptr || constant == nullptr) return undecided();
  if (relation == Relation::equal || relation == Relation::not_equal) {
    return membership(*attribute, {constant, 1}, relation == Relation::not_equal, outcome);
  }
  return bound(*attribute, relation, constant->value(), outcome);
}

NormalForm Predicates::flag(const Attribute& attribute, bool outcome) {
  return clause(attribute, Aspect::value, {{keys::of_boolean(outcome), keys::of_boolean(outcome)}}, true);
}

NormalForm Predicates::in_list(const Expression& subject, const InList& in, bool outcome) {
  const auto* attribute = subject.as<Attribute>();
  return attribute == nullptr ? undecided() : membership(*attribute, in.values, in.negated, outcome);
}

NormalForm Predicates::in_array(const Expression& element, const Expression& array, const InArray& in, bool outcome) {
  const auto* constant = element.as<Constant>();
  if (constant == nullptr || in.negated || !outcome) return undecided();
  const Key key = vocabulary_.hold(constant->value(), lease_);
  return clause(*array.as<Attribute>(), Aspect::element, {{key, key}}, has_own_key(constant->value()));
}

NormalForm Predicates::like(const Expression& subject, const Like& like, bool outcome) {
  const auto* attribute = subject.as<Attribute>();
  if (attribute == nullptr) return undecided();
  const std::string_view prefix = like.pattern->prefix();
  if (like.pattern->is_exact()) {
    const Constant text(prefix);
    return membership(*attribute, {&text, 1}, like.negated, outcome);
  }
  if (!outcome) return clause(*attribute, Aspect::value, {keys::present}, false);
  if (like.negated || prefix.empty()) return clause(*attribute, Aspect::value, {keys::texts}, false);
  const Key key = vocabulary_.hold(prefix.substr(0, longest_prefix), lease_);
  return clause(*attribute, Aspect::prefix, {{key, key}}, like.pattern->is_prefix() && prefix.size() <= longest_prefix);
}

NormalForm Predicates::is_null(const Expression& subject, const IsNull& is_null, bool outcome) {
  const auto* attribute = subject.as<Attribute>();
  if (attribute == nullptr) return undecided();
  const KeyRange wanted = outcome == is_null.negated ? keys::present : KeyRange{keys::absent, keys::absent};
  return clause(*attribute, Aspect::value, {wanted}, true);
}

NormalForm Predicates::membership(const Attribute& attribute, std::span<const Constant> values, bool negated,
                                  bool outcome) {
  KeySet listed;
  KeySet alike;
  bool exact = true;
  for (const Constant& constant : values) {
    const Key key = vocabulary_.hold(constant.value(), lease_);
    listed.push_back({key, key});
    if (const KeyRange type = keys_of(type_of(constant.value())); alike.empty() || alike.back() != type) {
      alike.push_back(type);
    }
    exact = exact && has_own_key(constant.value());
  }
  tidy(listed);
  if (!exact) return clause(attribute, Aspect::value, outcome && !negated ? listed : KeySet{keys::present}, false);
  if (!negated) return value_clause(attribute, std::move(listed), outcome);
  tidy(alike);
  return value_clause(attribute, intersection(alike, without(keys::present, listed)), outcome);
}

NormalForm Predicates::bound(const Attribute& attribute, Relation relation, const Value& limit, bool outcome) {
  const bool upper = relation == Relation::less || relation == Relation::less_or_equal;
  const auto up_to = [&](Key key, KeyRange all) { return upper ? KeyRange{all.first, key} : KeyRange{key, all.last}; };
  if (limit.is_boolean()) return value_clause(attribute, {}, outcome);
  if (limit.is_number() && has_own_key(limit)) {
    Key key = keys::of_number(limit.number());
    if (relation == Relation::less) --key;
    if (relation == Relation::greater) ++key;
    return value_clause(attribute, {up_to(key, keys::numbers)}, outcome);
  }
  // Values on both sides of this limit may share its key.
  if (!outcome) return clause(attribute, Aspect::value, {keys::present}, false);
  if (limit.is_number()) {
    return clause(attribute, Aspect::value, {up_to(keys::of_number(limit.number()), keys::numbers)}, false);
  }
  return clause(attribute, Aspect::text_order, {up_to(keys::of_text_order(limit.text()), keys::ordered_texts)}, false);
}

NormalForm Predicates::value_clause(const Attribute& attribute, KeySet keys, bool outcome) {
  return clause(attribute, Aspect::value, outcome ? std::move(keys) : without(keys::present, keys), true);
}

NormalForm Predicates::clause(const Attribute& attribute, Aspect aspect, KeySet keys, bool exact) {
  if (keys.empty()) return {};
  NormalForm form(1);
  form.front().exact = exact;
  form.front().clauses.push_back({feature_of(vocabulary_.hold(attribute, lease_), aspect), std::move(keys)});
  return form;
}

}  // namespace streamhub::filter
