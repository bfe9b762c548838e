#include "tools/cli/output.hpp"

#include <array>
#include <csignal>

#include <fcntl.h>

#include "tests/support/results.hpp"

namespace streamhub::tools {
namespace {

TEST(Output, HoldsShortLinesUntilFlushed) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_NONBLOCK), 0);
  std::array<char, 16> bytes{};
  Output output(ends[1]);
  output.buffer() += "{}\n";

  ASSERT_OK(output.commit());
  EXPECT_EQ(::read(ends[0], bytes.data(), bytes.size()), -1);
  ASSERT_OK(output.flush());
  EXPECT_EQ(::read(ends[0], bytes.data(), bytes.size()), 3);
  for (const int end : ends) ::close(end);
}

TEST(Output, TakesAClosedPipeForAQuietEnd) {
  ASSERT_NE(std::signal(SIGPIPE, SIG_IGN), SIG_ERR);
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ::close(ends[0]);
  Output output(ends[1]);
  output.buffer() += "{}\n";

  EXPECT_OK(output.flush());
  EXPECT_TRUE(output.closed());
  ::close(ends[1]);
}

TEST(Output, KeepsReportingAFullDisk) {
  const int full = ::open("/dev/full", O_WRONLY | O_CLOEXEC);
  Output output(full);
  output.buffer() += "{}\n";

  EXPECT_EQ(outcome(output.flush()), "cannot write to stdout: No space left on device");
  EXPECT_FALSE(output.commit().ok());
  ::close(full);
}

}  // namespace
}  // namespace streamhub::tools
