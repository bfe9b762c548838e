#pragma once

#include <span>

#include "libfilter/normal_form/normal_form.hpp"

namespace streamhub::filter {

/// Turns single predicates into clauses.
///
/// Logic is three-valued, so "false" is not "not true". Each function is told which `outcome` is wanted, and lets
/// through the events for which the predicate has that outcome.
class Predicates {
 public:
  Predicates(Vocabulary& vocabulary, Vocabulary::Lease& lease) : vocabulary_(vocabulary), lease_(lease) {}

  NormalForm comparison(const Expression& left, Relation relation, const Expression& right, bool outcome);
  NormalForm flag(const Attribute& attribute, bool outcome);
  NormalForm in_list(const Expression& subject, const InList& in, bool outcome);
  NormalForm in_array(const Expression& element, const Expression& array, const InArray& in, bool outcome);
  NormalForm like(const Expression& subject, const Like& like, bool outcome);
  NormalForm is_null(const Expression& subject, const IsNull& is_null, bool outcome);

  /// Lets everything through.
  static NormalForm undecided() { return {Conjunction{.exact = false}}; }

 private:
  NormalForm clause(const Attribute& attribute, Aspect aspect, KeySet keys, bool exact);

  /// For a predicate that is true for `keys`, unknown for an absent attribute, and false otherwise.
  NormalForm value_clause(const Attribute& attribute, KeySet keys, bool outcome);

  NormalForm membership(const Attribute& attribute, std::span<const Constant> values, bool negated, bool outcome);
  NormalForm bound(const Attribute& attribute, Relation relation, const Value& limit, bool outcome);

  Vocabulary& vocabulary_;
  Vocabulary::Lease& lease_;
};

}  // namespace streamhub::filter
