// Finds a key's bucket in two steps of eight comparisons. The guard is Highway's: it lets the file in once for each
// instruction set.

#if defined(STREAMHUB_BUCKET_SEARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STREAMHUB_BUCKET_SEARCH_INL
#undef STREAMHUB_BUCKET_SEARCH_INL
#else
#define STREAMHUB_BUCKET_SEARCH_INL
#endif

#include <hwy/highway.h>

#include "libfilter/index/column.hpp"

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

/// The position of the last of eight sorted keys that is not above `key`.
HWY_INLINE std::size_t last_not_above(const Key* sorted, Key key) {
  const hn::CappedTag<Key, Column::fan_out> tag;
  std::size_t above = 0;
  for (std::size_t lane = 0; lane < Column::fan_out; lane += hn::Lanes(tag)) {
    above += hn::CountTrue(tag, hn::Lt(hn::Set(tag, key), hn::LoadU(tag, sorted + lane)));
  }
  return Column::fan_out - 1 - above;
}

/// The eight bucket starts among which the key lies.
HWY_INLINE const Key* group_of(const Column& column, Key key) {
  return column.starts() + (last_not_above(column.pivots(), key) * Column::fan_out);
}

HWY_INLINE std::size_t bucket_in(const Column& column, const Key* group, Key key) {
  return static_cast<std::size_t>(group - column.starts()) + last_not_above(group, key);
}

}  // namespace streamhub::filter::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
