// The guard is Highway's: it lets the file in once for each instruction set.

#if defined(STREAMHUB_EDGE_TEST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STREAMHUB_EDGE_TEST_INL
#undef STREAMHUB_EDGE_TEST_INL
#else
#define STREAMHUB_EDGE_TEST_INL
#endif

#include <hwy/highway.h>

#include "libfilter/index/edges.hpp"

HWY_BEFORE_NAMESPACE();
namespace streamhub::filter::index::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

struct EdgeVerdict {
  bool is_inside = true;
  bool touches = false;
};

HWY_INLINE EdgeVerdict compare_with(const Edges& edges, const Edges::Point& notches) {
  const hn::CappedTag<Column::Notch, Edges::lanes> tag;
  EdgeVerdict verdict;
  for (std::size_t lane = 0; lane < Edges::lanes; lane += hn::Lanes(tag)) {
    const auto event = hn::LoadU(tag, &notches[lane]);
    const auto low = hn::Load(tag, &edges.low[lane]);
    const auto high = hn::Load(tag, &edges.high[lane]);
    verdict.is_inside &= hn::AllTrue(tag, hn::And(hn::Lt(low, event), hn::Lt(event, high)));
    verdict.touches |= !hn::AllFalse(tag, hn::Or(hn::Eq(low, event), hn::Eq(event, high)));
  }
  return verdict;
}

}  // namespace streamhub::filter::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
