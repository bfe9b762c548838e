// Where subscriptions and publications go in the grid of M slices.

#include <random>

#include "common/archive.hpp"
#include "engine/snapshot.hpp"
#include "operators/matcher/matcher.hpp"
#include "tests/operators/raw_client.hpp"
#include "tests/support/results.hpp"

namespace streamhub::operators {
namespace {

using Kind = RawClient::Kind;
using ::testing::Each;
using ::testing::Le;

constexpr SliceCounts grid{.ap = 3, .m = 4, .m_replicas = 2, .ep = 2};

class Placement : public ::testing::TestWithParam<std::string_view> {
 protected:
  static TopologyOptions shape() {
    TopologyOptions options{.slices = grid};
    options.channels["default"].clustering = GetParam();
    return options;
  }

  static engine::SliceId m_slice(const PipelineRig& of, std::uint16_t partition, std::uint16_t replica) {
    return {of.topology.m_of("default"), of.topology.m_index(partition, replica)};
  }

  [[nodiscard]] std::vector<std::size_t> sizes(std::uint16_t replica = 0) const {
    std::vector<std::size_t> found;
    found.reserve(grid.m);
    for (std::uint16_t partition = 0; partition < grid.m; ++partition) {
      found.push_back(dynamic_cast<const Matcher&>(rig.host.handler(m_slice(rig, partition, replica))).subscriptions());
    }
    return found;
  }

  /// What the AP slices believe, added up. The snapshot is the only window on it.
  [[nodiscard]] std::vector<std::size_t> believed_sizes() const {
    std::vector<std::size_t> found(grid.m);
    for (std::uint16_t ap = 0; ap < grid.ap; ++ap) {
      read_archive({"test"}, state_of(rig.host.handler({Topology::ap, ap})), [&](InputArchive& archive) -> Result<> {
        if (load<std::uint64_t>(archive) == 0) return {};
        EXPECT_EQ(load<std::string>(archive), "default");
        const auto clustering = cluster::make_clustering(GetParam(), grid.m).value();
        STREAMHUB_TRY(clustering->load(archive));
        std::ranges::transform(found, clustering->sizes(), found.begin(), std::plus());
        return {};
      }).value();
    }
    return found;
  }

  static std::string state_of(const engine::Handler& handler) {
    return write_archive({"test"}, [&](OutputArchive& archive) { handler.save(archive); });
  }

  PipelineRig rig{{}, shape()};
};

TEST_P(Placement, TheCountsStayTrueThroughRefusalsReplacementsRemovalsAndDisconnections) {
  std::mt19937 random(1);
  RawClient stayer(rig);
  RawClient leaver(rig);
  for (std::uint32_t step = 0; step < 3000; ++step) {
    const Kind kind = std::array{Kind::subscribe, Kind::subscribe, Kind::replace, Kind::unsubscribe}[random() % 4];
    const std::string filter = random() % 4 == 0 ? "symbol =" : fmt::format("symbol = 'S{}'", random() % 3);
    RawClient& client = step % 2 == 0 ? stayer : leaver;
    client.change(kind, random() % 500, kind == Kind::unsubscribe ? "" : filter);
    if (step % 50 < 2) client.read_all();
  }
  stayer.read_all();
  leaver.read_all();
  EXPECT_EQ(believed_sizes(), sizes());
  EXPECT_THAT(sizes(), Each(Le((rig.dccp.counters().subscriptions * 12 / 10 / grid.m) + cluster::Balance::slack)));

  rig.dccp.close(leaver.connection);
  rig.settle();
  EXPECT_EQ(believed_sizes(), sizes());
  rig.dccp.close(stayer.connection);
  rig.settle();
  EXPECT_THAT(believed_sizes(), Each(0));
}

TEST_P(Placement, AnAccessPointIsRestoredWithItsClusterings) {
  RawClient listed(rig);
  RawClient unlisted(rig, {.channel = "other"});
  for (std::uint32_t number = 0; number < 50; ++number) {
    listed.subscribe(number, fmt::format("n > {}", number));
    unlisted.subscribe(number, "");
  }
  for (std::uint16_t index = 0; index < grid.ap; ++index) {
    const engine::SliceId ap{Topology::ap, index};
    const std::string snapshot = engine::save_slice(rig.graph, ap, rig.host.handler(ap), rig.host.position(ap));
    EXPECT_EQ(state_of(*engine::load_slice(rig.graph, ap, snapshot).value().handler), state_of(rig.host.handler(ap)));
  }
}

TEST_P(Placement, EveryReplicaHoldsItsPartitionAndMatchesAShareOfThePublications) {
  RawClient subscriber(rig);
  for (std::uint32_t number = 0; number < 100; ++number) subscriber.subscribe(number, fmt::format("n > -{}", number));
  EXPECT_EQ(sizes(0), sizes(1));

  const auto batches_in = [&] {
    std::vector<std::uint64_t> counts;
    for (std::uint16_t partition = 0; partition < grid.m; ++partition) {
      for (std::uint16_t replica = 0; replica < grid.m_replicas; ++replica) {
        counts.push_back(rig.host.probe(m_slice(rig, partition, replica)).batches_in);
      }
    }
    return counts;
  };
  const std::vector<std::uint64_t> before = batches_in();
  RawClient publisher(rig);
  for (std::uint32_t lane = 0; lane < rig.topology.lanes(); ++lane) publisher.publish(1, 1, 0, Lane{lane});
  subscriber.read_all();

  std::vector<std::uint64_t> shares = batches_in();
  std::ranges::transform(shares, before, shares.begin(), std::minus());
  EXPECT_THAT(shares, Each(rig.topology.lanes() / grid.m_replicas));
  ASSERT_EQ(subscriber.received.size(), rig.topology.lanes());
  for (const RawClient::Received& one : subscriber.received) EXPECT_EQ(one.matched.size(), 100U);
}

INSTANTIATE_TEST_SUITE_P(EachClustering, Placement, ::testing::ValuesIn(cluster::clustering_names()),
                         [](const auto& name) { return std::string(name.param); });

}  // namespace
}  // namespace streamhub::operators
