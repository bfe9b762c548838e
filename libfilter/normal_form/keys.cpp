#include "libfilter/normal_form/keys.hpp"

namespace streamhub::filter {

void tidy(KeySet& ranges) {
  if (ranges.size() < 2) return;
  std::ranges::sort(ranges, {}, &KeyRange::first);
  auto kept = ranges.begin();
  for (const KeyRange& range : ranges) {
    if (range.first > kept->last) {
      *++kept = range;
    } else {
      kept->last = std::max(kept->last, range.last);
    }
  }
  ranges.erase(kept + 1, ranges.end());
}

KeySet intersection(const KeySet& left, const KeySet& right) {
  KeySet common;
  for (auto one = left.begin(), other = right.begin(); one != left.end() && other != right.end();) {
    const KeyRange overlap{std::max(one->first, other->first), std::min(one->last, other->last)};
    if (overlap.first <= overlap.last) common.push_back(overlap);
    ++(one->last < other->last ? one : other);
  }
  return common;
}

KeySet without(KeyRange whole, const KeySet& part) {
  KeySet rest;
  Key next = whole.first;
  for (const KeyRange& range : intersection({whole}, part)) {
    if (next < range.first) rest.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next <= whole.last) rest.push_back({next, whole.last});
  return rest;
}

}  // namespace streamhub::filter
