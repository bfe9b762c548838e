#include "libcluster/clustering.hpp"

#include <algorithm>
#include <random>
#include <tuple>

#include "common/archive.hpp"
#include "libcluster/hash.hpp"
#include "libcluster/interests.hpp"
#include "libcluster/plugin/plugin_scheme.hpp"
#include "tests/support/results.hpp"

namespace streamhub::cluster {
namespace {

using filter::SubscriptionId;
using ::testing::HasSubstr;

constexpr std::uint16_t partitions = 4;
constexpr ArchiveFormat format{"test", 1};

std::string snapshot_of(const Clustering& clustering) {
  return write_archive(format, [&](OutputArchive& archive) { clustering.save(archive); });
}

Result<> restore(Clustering& clustering, const std::string& snapshot) {
  return read_archive(format, snapshot, [&](InputArchive& archive) { return clustering.load(archive); });
}

class EachClustering : public ::testing::TestWithParam<std::string_view> {
 protected:
  std::uint16_t place(std::string_view filter) {
    return placed.emplace_back(clustering->place(SubscriptionId{++last_id}, filter));
  }

  std::string alert(std::uint64_t symbol) {
    return fmt::format("price > {} AND symbol = 'S{}' AND volume < {}", random() % 100, symbol, random() % 1'000'000);
  }

  void expect_balanced() const {
    std::vector<std::uint64_t> sizes(partitions);
    for (const std::uint16_t partition : placed) ++sizes.at(partition);
    EXPECT_TRUE(std::ranges::equal(sizes, clustering->sizes()));
    EXPECT_LE(std::ranges::max(sizes), (placed.size() * 11 / 10 / partitions) + Balance::slack);
  }

  std::mt19937_64 random{1};
  std::unique_ptr<Clustering> clustering = make_clustering(GetParam(), partitions).value();
  std::vector<std::uint16_t> placed;
  std::uint64_t last_id = 0;
};

TEST_P(EachClustering, SpreadsFiltersThatAreAllTheSame) {
  while (placed.size() < 4000) place("symbol = 'SAP'");
  expect_balanced();
}

TEST_P(EachClustering, SpreadsFiltersThatArriveInOrderOrAtExtremes) {
  while (placed.size() < 4000) place(fmt::format("price > {}", placed.size()));
  while (placed.size() < 6000) place(random() % 2 == 0 ? "price BETWEEN 1e308 AND 1.7e308" : "price < -1.7e308");
  expect_balanced();
}

TEST_P(EachClustering, RefillsAPartitionThatRemovalsEmptied) {
  while (placed.size() < 4000) place(alert(random() % 100));
  for (auto removed = std::erase(placed, 0); removed > 0; --removed) clustering->release(0);
  while (placed.size() < 4000) place(alert(random() % 100));
  expect_balanced();
}

TEST_P(EachClustering, StaysBalancedWhileTheWorkloadTurnsOver) {
  for (std::uint64_t step = 0; step < 30'000; ++step) {
    place(alert((step / 3000 * 10) + (random() % 10)));
    if (placed.size() < 3000) continue;
    std::swap(placed[random() % placed.size()], placed.back());
    clustering->release(placed.back());
    placed.pop_back();
  }
  expect_balanced();
}

TEST_P(EachClustering, FallsBackOnTheHashForAFilterThatSaysNothingToIt) {
  for (int round = 0; round < 100; ++round) {
    for (const std::string_view filter : {"3 4 10", "\xFF\x01", "", "a + b > c", "a ="}) {
      const std::uint16_t partition = place(filter);
      ASSERT_EQ(partition, hashed_partition(SubscriptionId{last_id}, partitions));
    }
  }
}

TEST_P(EachClustering, StateStopsGrowing) {
  const auto size_after_more = [&] {
    for (int count = 0; count < 2000; ++count) place(fmt::format("a{} = 1 AND price > {}", last_id, last_id));
    return snapshot_of(*clustering).size();
  };
  const std::size_t size = size_after_more();
  EXPECT_EQ(size_after_more(), size);
}

TEST_P(EachClustering, ARestoredCopyChoosesLikeTheOriginal) {
  while (placed.size() < 2000) place(alert(random() % 100));
  const auto copy = make_clustering(GetParam(), partitions).value();
  ASSERT_OK(restore(*copy, snapshot_of(*clustering)));
  while (placed.size() < 4000) {
    const std::string filter = alert(random() % 100);
    const std::uint16_t partition = place(filter);
    ASSERT_EQ(copy->place(SubscriptionId{last_id}, filter), partition);
  }
  EXPECT_EQ(snapshot_of(*copy), snapshot_of(*clustering));
}

INSTANTIATE_TEST_SUITE_P(Clustering, EachClustering, ::testing::ValuesIn(clustering_names()),
                         [](const auto& name) { return std::string(name.param); });

class ByContent : public EachClustering {
 protected:
  /// The share of filters that went where most of their group did. The hash gets about a quarter.
  double cohesion(std::size_t groups, auto filter_of_group) {
    std::vector tallies(groups, std::vector<double>(partitions));
    while (placed.size() < 10'000) {
      const std::size_t group = random() % groups;
      ++tallies[group][place(filter_of_group(group))];
    }
    expect_balanced();
    double together = 0;
    for (const std::vector<double>& tally : tallies) together += std::ranges::max(tally);
    return together / static_cast<double>(placed.size());
  }
};

TEST_P(ByContent, KeepsASymbolTogetherWhateverElseItsFiltersAsk) {
  EXPECT_GT(cohesion(100, [&](std::size_t symbol) { return alert(symbol); }), 0.9);
}

TEST_P(ByContent, KeepsNearRangesTogether) {
  const auto interval = [&](std::size_t region) {
    const std::uint64_t low = (region * 1000) + (random() % 500);
    return fmt::format("x BETWEEN {} AND {}", low, low + 100);
  };
  EXPECT_GT(cohesion(40, interval), 0.9);
}

INSTANTIATE_TEST_SUITE_P(Clustering, ByContent, ::testing::Values("kmeans", "esp"),
                         [](const auto& name) { return std::string(name.param); });

TEST(Clustering, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT(outcome(make_clustering("means", 1)), HasSubstr("'means'; choose from hash, kmeans, esp"));
}

TEST(Clustering, RefusesTheSnapshotOfAnotherSchemeOrShape) {
  const std::string snapshot = snapshot_of(*make_clustering("esp", 4).value());
  EXPECT_THAT(outcome(restore(*make_clustering("kmeans", 4).value(), snapshot)), HasSubstr("not of 'kmeans' with 4"));
  EXPECT_THAT(outcome(restore(*make_clustering("esp", 2).value(), snapshot)), HasSubstr("not of 'esp' with 2"));
}

TEST(Interests, AreEqualitiesThenRangesEachByName) {
  std::vector<std::tuple<std::string, bool, double>> found;
  for (const auto& [attribute, is_equality, value] :
       interests_of("b >= 2 AND 8 > b AND (z = 'SAP' OR y = 1) AND a.c BETWEEN 0 AND 1 AND n <> 3 AND m IN (7, 4)")) {
    found.emplace_back(attribute, is_equality, value);
  }
  EXPECT_EQ(found,
            (decltype(found){{"m", true, 4}, {"z", true, fingerprint("SAP")}, {"a.c", false, 0.5}, {"b", false, 5}}));
}

/// Prefers the partition that the last digit in any filter named, and has no wish for an empty filter.
constexpr streamhub_cluster_plugin sticky{
    .version = STREAMHUB_CLUSTER_VERSION,
    .size = sizeof(streamhub_cluster_plugin),
    .name = "sticky",
    .create = [](void** state, std::uint32_t) -> const char* {
      *state = new char('0');
      return nullptr;
    },
    .destroy = [](void* state) { delete static_cast<char*>(state); },
    .prefer = [](void* state, std::uint64_t, const char* filter, std::size_t size,
                 const std::uint64_t*) -> std::uint32_t {
      char& digit = *static_cast<char*>(state);
      if (*filter >= '0' && *filter <= '9') digit = *filter;
      return size == 0 ? STREAMHUB_ANY_PARTITION : digit - '0';
    },
    .snapshot = [](const void* state, void (*write)(void*, const void*, std::size_t),
                   void* sink) { write(sink, state, 1); },
    .restore = [](void* state, const char* snapshot, std::size_t) -> const char* {
      *static_cast<char*>(state) = *snapshot;
      return nullptr;
    },
};

Clustering make_sticky() { return {make_plugin_scheme(sticky, partitions).value(), partitions}; }

TEST(ClusteringPlugin, IsFollowedUntilItsPartitionIsFull) {
  Clustering clustering = make_sticky();
  for (std::uint64_t id = 0; id < Balance::slack; ++id) EXPECT_EQ(clustering.place(SubscriptionId{id}, "2"), 2);
  for (std::uint64_t id = Balance::slack; id < 4000; ++id) clustering.place(SubscriptionId{id}, "2");
  EXPECT_LE(clustering.sizes()[2], 1100 + Balance::slack);
}

TEST(ClusteringPlugin, LeavesToTheHashWhatItGivesNoPartition) {
  Clustering clustering = make_sticky();
  for (std::uint64_t id = 0; id < 20; ++id) {
    EXPECT_EQ(clustering.place(SubscriptionId{id}, id % 2 == 0 ? "" : "9"),
              hashed_partition(SubscriptionId{id}, partitions));
  }
}

TEST(ClusteringPlugin, ItsStateIsPartOfTheSnapshot) {
  Clustering original = make_sticky();
  original.place(SubscriptionId{1}, "3");
  Clustering copy = make_sticky();
  ASSERT_OK(restore(copy, snapshot_of(original)));
  EXPECT_EQ(copy.place(SubscriptionId{2}, "again"), 3);
}

}  // namespace
}  // namespace streamhub::cluster
