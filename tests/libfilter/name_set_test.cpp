#include "libfilter/event/name_set.hpp"

#include <gtest/gtest.h>

namespace streamhub {
namespace {

constexpr unsigned subsets = 1U << 5U;

NameSet set_of(unsigned bits) {
  NameSet names;
  for (const char* name : {"ab", "", "b", "a", "a name that is too long to lie in its string"}) {
    if (bits % 2 == 1) names.insert(name);
    bits /= 2;
  }
  return names;
}

TEST(NameSet, IncludesUnitesAndIntersectsAsBitsDo) {
  for (unsigned one = 0; one < subsets; ++one) {
    for (unsigned other = 0; other < subsets; ++other) {
      EXPECT_EQ(includes(set_of(one), set_of(other)), (one & other) == other);
      NameSet either = set_of(one);
      unite(either, set_of(other));
      EXPECT_EQ(either, set_of(one | other));
      NameSet both = set_of(one);
      intersect(both, set_of(other));
      EXPECT_EQ(both, set_of(one & other));
    }
  }
}

}  // namespace
}  // namespace streamhub
