// STREAMHUB_SEEDS=FIRST:COUNT runs other seeds, shared among the same tests.

#include <charconv>
#include <csignal>
#include <cstdlib>

#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/simulation/scenario.hpp"

namespace streamhub::simulation {
namespace {

constexpr int shares = 4;

struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t count = 500;
};

Seeds wanted_seeds() {
  Seeds seeds;
  const char* const given = std::getenv("STREAMHUB_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  if (given == nullptr) return seeds;
  const std::string_view text = given;
  const char* const colon = std::from_chars(text.begin(), text.end(), seeds.first).ptr;
  check(colon != text.end() && std::from_chars(colon + 1, text.end(), seeds.count).ptr == text.end(),
        "the seeds are FIRST:COUNT");
  return seeds;
}

/// A broken invariant aborts, and must name its seed too.
std::string& last_words() {
  static std::string words;
  return words;
}

void announce(std::uint64_t seed) {
  last_words() = fmt::format("in seed {}\n", seed);
  for (const int signal : {SIGABRT, SIGSEGV}) {
    std::signal(signal, [](int /*signal*/) {
      std::ignore = write(STDERR_FILENO, last_words().data(), last_words().size());
      _exit(EXIT_FAILURE);
    });
  }
}

class Simulation : public testing::TestWithParam<int> {};

TEST_P(Simulation, KeepsThePromisesThroughMovesResetsAndChurn) {
  const Seeds seeds = wanted_seeds();
  Coverage total;
  std::uint64_t runs = 0;
  for (auto offset = static_cast<std::uint64_t>(GetParam()); offset < seeds.count; offset += shares, ++runs) {
    announce(seeds.first + offset);
    const Result<Coverage> run = run_scenario(seeds.first + offset);
    ASSERT_TRUE(run) << "seed " << seeds.first + offset << ": " << run.error().message;
    total = {total.notifications + run->notifications, total.moves + run->moves, total.failed_moves + run->failed_moves,
             total.hosts_left + run->hosts_left};
  }
  fmt::print("{} seeds: {} notifications, {} moves, {} failed moves, {} hosts left\n", runs, total.notifications,
             total.moves, total.failed_moves, total.hosts_left);
  if (runs < 100) return;
  EXPECT_GT(total.notifications, 100 * runs);
  EXPECT_GT(total.moves, 5 * runs);
  EXPECT_GT(total.failed_moves, runs / 20);
  EXPECT_GT(total.hosts_left, runs / 2);
}

INSTANTIATE_TEST_SUITE_P(Share, Simulation, testing::Range(0, shares));

TEST(Seed, ADrainedDccpWaitsUntilAManagerHasHeardOfIt) {
  for (const std::uint64_t seed : {2732, 5722, 5855}) EXPECT_TRUE(run_scenario(seed)) << seed;
}

TEST(Seed, ALateFirstCopyMayReachANewSubscription) { EXPECT_TRUE(run_scenario(1385)); }

TEST(Seed, DecidesTheWholeRun) { EXPECT_EQ(run_scenario(7).value(), run_scenario(7).value()); }

}  // namespace
}  // namespace streamhub::simulation
