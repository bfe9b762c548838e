#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "libfilter/event/value.hpp"

namespace streamhub::filter {

/// Looks into an event's arrays and objects on behalf of one evaluation. A large one that is looked into again and
/// again is sorted, so a long filter on a large event does not cost the product of their sizes.
class Lookups {
 public:
  Value member(const Value& object, std::string_view name);
  bool contains(const Value& array, const Value& wanted);

 private:
  template <typename Item>
  struct Sorted {
    int lookups = 0;
    std::vector<Item> items;
  };

  // By where the contents lie.
  std::map<const char*, Sorted<Member>> objects_;
  std::map<const char*, Sorted<Value>> arrays_;
};

}  // namespace streamhub::filter
