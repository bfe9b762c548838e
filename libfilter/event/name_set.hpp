#pragma once

#include <functional>
#include <set>
#include <string>

#include <boost/container/flat_set.hpp>

namespace streamhub {

/// A few tags or attributes, in order and in one piece of memory. Adding one takes time for all the others.
using NameSet = boost::container::flat_set<std::string, std::less<>>;

/// For many names that come one by one.
using NameTree = std::set<std::string, std::less<>>;

inline NameSet flattened(const NameTree& names) {
  return {boost::container::ordered_unique_range, names.begin(), names.end()};
}

inline bool includes(const NameSet& all, const NameSet& some) {
  auto wanted = some.begin();
  for (auto next = all.begin(); next != all.end() && wanted != some.end(); ++next) {
    if (*next == *wanted) ++wanted;
  }
  return wanted == some.end();
}

/// Adds `more` to `names`.
void unite(NameSet& names, const NameSet& more);

/// Leaves in `names` only those that are in `allowed`.
void intersect(NameSet& names, const NameSet& allowed);

}  // namespace streamhub
