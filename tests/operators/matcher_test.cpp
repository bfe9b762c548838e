#include "operators/matcher/matcher.hpp"

#include <random>

#include "common/archive.hpp"
#include "tests/operators/raw_client.hpp"
#include "tests/support/results.hpp"

namespace streamhub::operators {
namespace {

using engine::Access;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

engine::Delivery change_to(std::optional<std::string> filter) {
  auto batch = std::make_shared<Changes>();
  batch->channel = "ticks";
  batch->changes.push_back({SubscriptionId{1}, 0, std::move(filter)});
  return {{}, batch};
}

engine::Delivery publication(std::uint64_t session, std::uint64_t sequence, std::string channel = "ticks") {
  auto batch = std::make_shared<Publications>();
  batch->channel = std::move(channel);
  batch->session = {session, 0};
  batch->first_sequence = sequence;
  batch->storage = std::make_shared<std::string>(Event().view().bytes());
  batch->events.add(*batch->storage).value();
  return {{}, batch};
}

/// One character per publication of the run: `x` for a match, and `.` for none.
std::string write(Matcher& matcher, const std::vector<engine::Delivery>& run) {
  engine::Emitter out;
  matcher.write(run, out);
  std::string pattern;
  for (const auto& emission : out.take()) {
    const auto* found = dynamic_cast<const PartialMatches*>(emission.batch.get());
    if (found != nullptr) pattern += found->matches.all().empty() ? '.' : 'x';
  }
  return pattern;
}

TEST(Matcher, MatchesWithWriteAccessOnlyWhereAndWhileThereIsState) {
  Matcher matcher(0, "index", {});
  write(matcher, {change_to("TRUE")});
  EXPECT_EQ(matcher.access(publication(1, 1)), Access::read);
  write(matcher, {change_to("EVERY 1")});
  EXPECT_EQ(matcher.access(publication(1, 1)), Access::write);
  EXPECT_EQ(matcher.access(publication(1, 1, "news")), Access::read);
  EXPECT_EQ(write(matcher, {publication(1, 1), change_to(std::nullopt), publication(1, 2)}), "x.");
  EXPECT_EQ(matcher.access(publication(1, 3)), Access::read);
}

TEST(Matcher, ARestoredSliceKnowsItsStateAndItsRepeats) {
  Matcher original(0, "index", {});
  EXPECT_EQ(write(original, {change_to("EVERY 2"), publication(1, 1)}), ".");
  constexpr ArchiveFormat format{"matcher"};
  const std::string snapshot = write_archive(format, [&](OutputArchive& archive) { original.save(archive); });
  Matcher copy(0, "index", {});
  ASSERT_OK(read_archive(format, snapshot, [&](InputArchive& archive) { return copy.load(archive); }));
  EXPECT_EQ(write(copy, {publication(1, 1), publication(1, 2)}), ".x");
}

TEST(Matcher, ForgetsTheLaneThatHasBeenQuietTheLongest) {
  Matcher matcher(0, "index", {.state = {.repeat_marks = 2}});
  write(matcher, {change_to("EVERY 1"), publication(1, 1), publication(2, 1), publication(1, 2), publication(3, 1)});
  EXPECT_EQ(write(matcher, {publication(1, 2), publication(2, 1)}), ".x");
}

TEST(StatefulFilters, AreRefusedWhenReplicasShareThePublications) {
  PipelineRig rig({}, {.slices = {.m_replicas = 2}});
  RawClient client(rig);
  client.subscribe(1, "n > 0");
  client.change(RawClient::Kind::replace, 1, "n > 0 EVERY 2");
  EXPECT_THAT(client.read_all().refusals, ElementsAre(HasSubstr("slices.m_replicas = 1")));
  client.publish(1, 3);
  EXPECT_TRUE(client.read_all().received_up_to(3));
}

/// Publishes in bursts, and after each may reconnect and resend all that it has not seen acknowledged.
std::uint64_t publish_with_resends(PipelineRig& rig, std::mt19937& random) {
  std::optional<RawClient> publisher;
  std::uint64_t sent = 0;
  std::uint64_t acknowledged = 0;
  for (int burst = 0; burst < 40; ++burst) {
    if (!publisher || random() % 2 == 0) {
      publisher.emplace(rig, protocol::Hello{.session = {7, 7}, .resend_age = std::chrono::milliseconds(1)});
      if (acknowledged < sent) publisher->publish(acknowledged + 1, sent - acknowledged);
    }
    const std::size_t count = 1 + (random() % 9);
    publisher->publish(sent + 1, count);
    sent += count;
    for (auto steps = random() % 12; steps > 0; --steps) {
      rig.exchange();
      rig.start_task();
      rig.start_task();
      rig.finish_task(random());
    }
    if (random() % 4 == 0) acknowledged = publisher->read_all().acknowledged[Lane{}];
  }
  return sent;
}

TEST(StatefulFilters, CountAResentPublicationOnce) {
  std::uint64_t repeats = 0;
  for (unsigned seed = 0; seed < 50 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    PipelineRig rig;
    RawClient subscriber(rig);
    subscriber.subscribe(1, "n = AVG(n, 3) + 2 EVERY 7");
    RawClient witness(rig);
    if (seed % 2 == 0) witness.subscribe(1, "");  // with it, the DCCP sees every repeat too

    const auto sent = static_cast<std::int64_t>(publish_with_resends(rig, random));
    std::vector<RawClient::Received> expected;
    for (std::int64_t n = 3 + 7; n <= sent; n += 7) expected.push_back({n, {1}});
    EXPECT_EQ(subscriber.read_all().received, expected);
    repeats += rig.dccp.counters().repeats_dropped;
  }
  EXPECT_GT(repeats, 1000U);
}

}  // namespace
}  // namespace streamhub::operators
