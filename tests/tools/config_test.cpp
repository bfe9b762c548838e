#include "tools/server/config.hpp"

#include "tests/support/results.hpp"

namespace streamhub::tools {
namespace {

using ::testing::HasSubstr;

std::string mistakes_in(std::string_view toml) { return outcome(parse_config(toml, "hub.toml")); }

TEST(Config, ReadsCountsSizesDurationsAndChannels) {
  const Config config = parse_config(R"(
    version = 1
    slices.m = 8
    channels.audit.library = "linear"
    limits = { event_size = "1.5 MiB", filter_size = 4096 }
    subscribers.block_timeout = "250ms"
  )",
                                     "hub.toml")
                            .value();
  EXPECT_EQ(config.topology.slices.m, 8);
  EXPECT_EQ(config.topology.slices.ap, 2);
  EXPECT_EQ(config.topology.channels.at("audit").library, "linear");
  EXPECT_EQ(config.dccp.limits.event_size, 3 * mebibyte / 2);
  EXPECT_EQ(config.dccp.limits.filter_size, 4096U);
  EXPECT_EQ(config.dccp.block_timeout, std::chrono::milliseconds(250));
}

TEST(Config, NamesEveryMistakeWithItsLine) {
  const std::string mistakes =
      mistakes_in("[slices]\nmm = 4\nap = 0\n[channels.a]\nlibrary = 'x'\n[connections]\nheartbeat = 5\n");
  EXPECT_THAT(mistakes, HasSubstr("hub.toml:2: 'slices.mm': unknown key; the keys here are ap, ep, m, m_replicas\n"));
  EXPECT_THAT(mistakes, HasSubstr("hub.toml:3: 'slices.ap': expected a whole number from 1"));
  EXPECT_THAT(mistakes, HasSubstr("hub.toml:5: 'channels.a.library': there is no filtering library 'x'"));
  EXPECT_THAT(mistakes, HasSubstr("hub.toml:7: 'connections.heartbeat': expected a duration"));
}

TEST(Config, RefusesWhatCannotWork) {
  EXPECT_THAT(mistakes_in("[slices\n"), HasSubstr("hub.toml:1:"));
  EXPECT_THAT(mistakes_in("slices = 4"), HasSubstr("expected a table"));
  EXPECT_THAT(mistakes_in("version = 2"), HasSubstr("'version'"));
  EXPECT_THAT(mistakes_in("subscribers.spill = -1"), HasSubstr("expected a size"));
  EXPECT_THAT(mistakes_in("limits.event_size = '20MiB'"), HasSubstr("limits.frame_size must be at least"));
}

}  // namespace
}  // namespace streamhub::tools
