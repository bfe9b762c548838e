// Mismatched shared objects are tested in tests/end_to_end/test_plugins.py, which compiles them.

#include <filesystem>
#include <thread>

#include <unistd.h>

#include "libfilter/plugin/plugin_library.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/results.hpp"

namespace streamhub::filter {
namespace {

using ::testing::HasSubstr;

constexpr SubscriptionId one{1};
constexpr SubscriptionId two{2};

class Nearby : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(library->add(one, "0 0 5"));
    ASSERT_OK(library->add(two, "10 0 6"));
  }

  const Events events{R"({"x":3,"y":4})", R"({"x":4.5,"y":0})", R"({"x":"0","y":0})", R"({"x":12,"y":1})"};
  const IdLists expected{{1}, {1, 2}, {}, {2}};
  std::unique_ptr<Library> library = make_library(NEARBY_PLUGIN).value();
};

TEST_F(Nearby, FollowsReplacementsAndRemovals) {
  EXPECT_EQ(sorted_matches(*library, events), expected);
  ASSERT_OK(library->replace(two, "3 4 0"));
  EXPECT_TRUE(library->remove(one));
  EXPECT_EQ(sorted_matches(*library, events), (IdLists{{2}, {}, {}, {}}));
  EXPECT_EQ(library->size(), 1U);
}

TEST_F(Nearby, ChangesNothingWhenItRefuses) {
  EXPECT_THAT(outcome(library->add(one, "1 1 1")), HasSubstr("exists already"));
  EXPECT_THAT(outcome(library->replace(SubscriptionId{3}, "1 1 1")), HasSubstr("no subscription"));
  EXPECT_THAT(outcome(library->replace(one, "x > 1")), HasSubstr("expected X Y RADIUS"));
  EXPECT_THAT(outcome(library->add(SubscriptionId{3}, "1 1 1 1")), HasSubstr("expected X Y RADIUS"));
  EXPECT_THAT(outcome(library->replace(one, std::string(2 * mebibyte, '1'))), HasSubstr("limits.filter_size"));
  EXPECT_FALSE(library->remove(SubscriptionId{3}));
  EXPECT_EQ(sorted_matches(*library, events), expected);
}

TEST_F(Nearby, ARestoreReplacesTheWholeState) {
  const auto copy = make_library(NEARBY_PLUGIN).value();
  const std::string empty = copy->snapshot();
  ASSERT_OK(copy->add(SubscriptionId{3}, "0 0 100"));
  ASSERT_OK(copy->restore(library->snapshot()));
  EXPECT_EQ(sorted_matches(*copy, events), expected);
  EXPECT_FALSE(copy->contains(SubscriptionId{3}));
  EXPECT_TRUE(copy->remove(one));
  ASSERT_OK(copy->restore(empty));
  EXPECT_EQ(sorted_matches(*copy, events), IdLists(4));
}

TEST_F(Nearby, MatchesOnSeveralThreadsAtOnce) {
  const auto match = [&] { EXPECT_EQ(sorted_matches(*library, events), expected); };
  const std::jthread first(match);
  const std::jthread second(match);
}

TEST(Plugin, APathKeepsWorkingAfterItsFileIsGone) {
  const std::string path = fmt::format("{}nearby-{}.so", ::testing::TempDir(), getpid());
  std::filesystem::copy_file(NEARBY_PLUGIN, path, std::filesystem::copy_options::overwrite_existing);
  EXPECT_OK(make_library(path));
  std::filesystem::remove(path);
  EXPECT_OK(make_library(path));
}

/// Accepts everything and does nothing. A test replaces the function that it is about.
constexpr streamhub_filter_plugin idle{
    .version = STREAMHUB_FILTER_VERSION,
    .size = sizeof(streamhub_filter_plugin),
    .name = "idle",
    .create = [](void**) -> const char* { return nullptr; },
    .destroy = [](void*) {},
    .put = [](void*, std::uint64_t, streamhub_bytes) -> const char* { return nullptr; },
    .remove = [](void*, std::uint64_t) {},
    .match = [](const void*, const streamhub_batch*) {},
    .snapshot = [](const void*, void (*)(void*, const void*, std::size_t), void*) {},
    .restore = [](void*, streamhub_bytes) -> const char* { return nullptr; },
};

TEST_F(Nearby, RefusesASnapshotThatIsDamagedOrOfAnotherScheme) {
  std::string damaged = library->snapshot();
  damaged[damaged.size() / 2] ^= 1;
  EXPECT_THAT(outcome(library->restore(damaged)), HasSubstr("damaged"));
  EXPECT_THAT(outcome(library->restore(make_library("linear").value()->snapshot())), HasSubstr("no plug-in snapshot"));
  EXPECT_THAT(outcome(library->restore(make_plugin_library(idle).value()->snapshot())),
              HasSubstr("of the plug-in 'idle', not of 'nearby'"));
  EXPECT_EQ(sorted_matches(*library, events), expected);
}

TEST_F(Nearby, KeepsItsStateWhenThePluginRefusesASnapshot) {
  streamhub_filter_plugin namesake = idle;
  namesake.name = "nearby";
  namesake.snapshot = [](const void*, void (*write)(void*, const void*, std::size_t), void* sink) {
    write(sink, "odd", 3);
  };
  EXPECT_THAT(outcome(library->restore(make_plugin_library(namesake).value()->snapshot())), HasSubstr("no list"));
  EXPECT_EQ(sorted_matches(*library, events), expected);
}

std::string_view view_of(streamhub_bytes bytes) { return {bytes.data, bytes.size}; }

std::string describe(const streamhub_batch& batch, streamhub_value value) {
  switch (value.kind) {
    case STREAMHUB_NULL: return "null";
    case STREAMHUB_BOOLEAN: return value.integer != 0 ? "true" : "false";
    case STREAMHUB_INTEGER: return fmt::format("{}", value.integer);
    case STREAMHUB_LARGE_INTEGER: return fmt::format("{}", static_cast<std::uint64_t>(value.integer));
    case STREAMHUB_REAL: return fmt::format("{}", value.number);
    case STREAMHUB_TEXT: return std::string(view_of(value.bytes));
    default: break;
  }
  std::string items;
  streamhub_bytes name{};
  for (streamhub_value item{}; batch.next(&value, &name, &item) != 0;) {
    items += fmt::format("{}={};", view_of(name), describe(batch, item));
  }
  return "(" + items + ")";
}

TEST(Plugin, ReadsEveryKindOfValueAndThePayloadInPlace) {
  static Event event = Event::from_json(R"({"a":[1,-2.5,true,null],"o":{"t":"é"},"big":18446744073709551615})").value();
  event.set_payload("opaque");
  streamhub_filter_plugin reader = idle;
  reader.match = [](const void*, const streamhub_batch* batch) {
    EXPECT_EQ(describe(*batch, batch->attributes(batch, 0)),
              "(a=(=1;=-2.5;=true;=null;);o=(t=é;);big=18446744073709551615;)");
    EXPECT_EQ(describe(*batch, batch->attribute(batch, 0, "o")), "(t=é;)");
    EXPECT_EQ(describe(*batch, batch->attribute(batch, 0, "absent")), "null");
    EXPECT_EQ(view_of(batch->payload(batch, 0)), "opaque");
    EXPECT_EQ(batch->payload(batch, 0).data, event.view().payload().data());
    batch->report(batch, 0, 1);
  };
  const auto library = make_plugin_library(reader).value();
  ASSERT_OK(library->add(one, ""));
  EventBatch batch;
  ASSERT_OK(batch.add(event.view().bytes()));
  Matches matches;
  library->match(batch, matches);
  EXPECT_EQ(matches.all().size(), 1U);
}

TEST(Plugin, MayReportInAnyOrderAndWithRepeatsOrUnknownIds) {
  streamhub_filter_plugin sloppy = idle;
  sloppy.match = [](const void*, const streamhub_batch* batch) {
    for (const std::uint64_t id : {2, 99, 1, 2}) batch->report(batch, 2, id);
    batch->report(batch, 0, 1);
  };
  const auto library = make_plugin_library(sloppy).value();
  ASSERT_OK(library->add(one, ""));
  ASSERT_OK(library->add(two, ""));
  EXPECT_EQ(sorted_matches(*library, {"{}", "{}", "{}"}), (IdLists{{1}, {}, {1, 2}}));
}

TEST(Plugin, AMessageIsMadeFitForTheWire) {
  streamhub_filter_plugin echo = idle;
  echo.put = [](void*, std::uint64_t, streamhub_bytes filter) {
    static std::string message;
    return (message = filter.data).c_str();
  };
  const auto library = make_plugin_library(echo).value();
  EXPECT_EQ(outcome(library->add(one, "no {good}")), "no {good}");
  EXPECT_EQ(outcome(library->add(one, "a\xFF")).find('\xFF'), std::string::npos);
  EXPECT_LT(outcome(library->add(one, std::string(100'000, 'x'))).size(), 2000U);
}

}  // namespace
}  // namespace streamhub::filter
