#include <vector>

#include "common/archive.hpp"
#include "common/net/address.hpp"
#include "common/net/framing.hpp"
#include "common/text.hpp"
#include "tests/support/results.hpp"

namespace streamhub {
namespace {

using ::testing::HasSubstr;

TEST(FrameReader, GivesTheSameFramesHoweverTheStreamIsCut) {
  const std::vector<std::string> bodies = {"one", "", std::string(300, 'x'), "", "last"};
  std::string stream;
  for (const std::string& body : bodies) body.copy(net::append_frame(stream, body.size()), body.size());

  for (std::size_t step = 1; step <= stream.size(); ++step) {
    net::FrameReader reader;
    std::vector<std::string> frames;
    for (std::size_t start = 0; start < stream.size(); start += step) {
      std::string_view bytes = std::string_view(stream).substr(start, step);
      while (const auto frame = reader.next(bytes, 300).value()) frames.emplace_back(*frame);
    }
    ASSERT_EQ(frames, bodies) << step;
  }
}

TEST(FrameReader, RefusesALargeFrameAtItsHeader) {
  std::string_view header("\0\0\x04\x01", 4);
  EXPECT_THAT(outcome(net::FrameReader().next(header, kibibyte)), HasSubstr("1,025 bytes is over the limit of 1 KiB"));
}

TEST(Address, ReadsHostsAndPorts) {
  for (const char* text : {"127.0.0.1:7400", "localhost:0", "[::1]:65535"}) {
    EXPECT_EQ(net::Address::parse(text).value().to_string(), text);
  }
  for (const char* text : {"", "localhost", ":1", "host:", "host:65536", "host:-1", "::1:5", "tcp://host:1", "a b:1"}) {
    EXPECT_FALSE(net::Address::parse(text)) << text;
  }
}

TEST(Excerpt, MakesAnyBytesFitForAMessage) {
  EXPECT_EQ(excerpt("a\n\x1b[2Jé\xff"), R"('a\x0a\x1b[2Jé\xff')");
  EXPECT_EQ(excerpt("ééééé", 3), "'éé…'");
}

TEST(Archive, RefusesALaterVersionAndReadsAnEarlierOne) {
  const std::string bytes = write_archive({"note", 2}, [](OutputArchive& archive) { archive << std::string("text"); });
  std::string text;
  const auto read = [&](InputArchive& archive) {
    archive >> text;
    return Result<>();
  };
  EXPECT_THAT(outcome(read_archive({"note", 1}, bytes, read)), HasSubstr("has version 2"));
  EXPECT_OK(read_archive({"note", 3}, bytes, read));
  EXPECT_EQ(text, "text");
}

}  // namespace
}  // namespace streamhub
