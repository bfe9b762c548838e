#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace streamhub::cluster {

/// Roughly what a filter asks of one attribute.
struct Interest {
  std::string attribute;
  bool is_equality = false;  ///< It asks for certain values, rather than for a range.
  double value = 0;          ///< The middle of the bounds. A text stands as its fingerprint.
};

/// A few of a filter's interests: equalities before ranges, and each kind in the lexicographic order of the
/// attributes. None if the filter is not of the filter language.
///
/// This is a sketch, since a wrong one costs only speed. The first branch stands for an OR, and one value for a list.
/// What is negated or computed is left out.
std::vector<Interest> interests_of(std::string_view filter);

}  // namespace streamhub::cluster
