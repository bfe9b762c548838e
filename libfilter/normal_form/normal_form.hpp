#pragma once

#include <vector>

#include "libfilter/language/expression.hpp"
#include "libfilter/normal_form/keys.hpp"
#include "libfilter/normal_form/vocabulary.hpp"

namespace streamhub::filter {

/// Holds when the event has one of these keys in this feature.
struct Clause {
  Feature feature{};
  KeySet keys;
};

struct Conjunction {
  /// Sorted by feature. A feature with one key appears at most once.
  std::vector<Clause> clauses;
  /// Whether the filter is true of every event that passes the clauses. Otherwise it must still be evaluated.
  bool exact = true;
};

/// Conjunctions that between them let through every event of which the filter is true.
using NormalForm = std::vector<Conjunction>;

/// The size of the result is linear in that of the filter: what cannot be put as clauses (arithmetic, most of LIKE),
/// or only by multiplying many ORs out, is left out, and makes its conjunctions inexact.
NormalForm normalise(const Expression& filter, Vocabulary& vocabulary, Vocabulary::Lease& lease);

}  // namespace streamhub::filter
