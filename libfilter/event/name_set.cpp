#include "libfilter/event/name_set.hpp"

#include <algorithm>
#include <iterator>

namespace streamhub {

void unite(NameSet& names, const NameSet& more) {
  if (includes(names, more)) return;
  NameSet::sequence_type all;
  all.reserve(names.size() + more.size());
  std::ranges::set_union(names, more, std::back_inserter(all));
  names.adopt_sequence(boost::container::ordered_unique_range, std::move(all));
}

void intersect(NameSet& names, const NameSet& allowed) {
  if (includes(allowed, names)) return;
  NameSet::sequence_type common;
  std::ranges::set_intersection(names, allowed, std::back_inserter(common));
  names.adopt_sequence(boost::container::ordered_unique_range, std::move(common));
}

}  // namespace streamhub
