// Large blocks decide on coarse scales first. These events lie on and beside the bounds, where the scales run out.

#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "libfilter/index/block.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/results.hpp"

namespace streamhub::filter {
namespace {

class Boxes : public testing::TestWithParam<int> {
 protected:
  double bound() { return std::uniform_int_distribution(-500, 500)(random_) / 7.0; }

  std::string clause(int attribute) {
    const double low = bound();
    switch (random_() % 16) {
      case 0: return fmt::format("a{} NOT BETWEEN {} AND {}", attribute, low, low + 20);
      case 1: return fmt::format("a{} > {}", attribute, low);
      case 2: return fmt::format("a{} <= {}", attribute, low);
      default: return fmt::format("a{} BETWEEN {} AND {}", attribute, low, std::max(low, bound()));
    }
  }

  std::string filter() {
    const auto first = static_cast<int>(random_() % static_cast<unsigned>(GetParam()));
    const std::string box = clause(first) + " AND " + clause((first + 1) % GetParam());
    return random_() % 100 == 0 ? box + " AND rare <> 'x'" : box;
  }

  std::string event() {
    Event event{{"rare", random_() % 2 == 0 ? "x" : "y"}};
    for (int attribute = 0; attribute < GetParam(); ++attribute) {
      const double on = bound();
      const std::array near{on, std::nextafter(on, 1e9), std::nextafter(on, -1e9), on + 0.07};
      if (random_() % 20 != 0) event.add(fmt::format("a{}", attribute), near[random_() % near.size()]);
    }
    return event.view().json();
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(Boxes, IndexAgreesWithLinearAtTheBounds) {
  const auto subject = make_library("index").value();
  const auto reference = make_library("linear").value();
  for (std::uint64_t step = 0; step < index::Block::capacity; ++step) {
    const SubscriptionId id{step % (2 * index::Block::smallest_boxed)};
    const std::string text = filter();
    for (Library* library : {subject.get(), reference.get()}) {
      ASSERT_OK(library->contains(id) ? library->replace(id, text) : library->add(id, text));
    }
  }
  Events events;
  for (int count = 0; count < 256; ++count) events.add(event());
  const IdLists expected = sorted_matches(*reference, events);
  ASSERT_TRUE(sorted_matches(*subject, events) == expected);
  Events few;  // too few to be swept
  for (int count = 0; count < 15; ++count) few.add(event());
  ASSERT_TRUE(sorted_matches(*subject, few) == sorted_matches(*reference, few));
  EXPECT_GT(std::ranges::count_if(expected, [](const auto& ids) { return ids.size() > 20; }), 128);
}

INSTANTIATE_TEST_SUITE_P(Attributes, Boxes, testing::Values(2, 7, 8, 20));

}  // namespace
}  // namespace streamhub::filter
