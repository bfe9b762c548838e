#include "libfilter/event/event.hpp"

#include <bit>
#include <cmath>
#include <random>

#include "libfilter/event/event_batch.hpp"
#include "libfilter/event/json.hpp"
#include "tests/support/results.hpp"

namespace streamhub {
namespace {

using ::testing::HasSubstr;

std::string nested_json(std::size_t depth) {
  return R"({"a":)" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
}

TEST(Event, RoundTripsJson) {
  for (const std::string json : {
           "{}",
           R"({"a":null,"b":true,"c":false,"":""})",
           R"({"min":-9223372036854775808,"max":9223372036854775807,"unsigned":18446744073709551615})",
           R"({"a":30.0,"b":-0.0,"c":0.1,"d":1e+300,"e":5e-324,"f":11.855,"g":37.80780792169409})",
           R"({"text":"é\n\"😀\\\u0000\u001f"})",
           R"({"quote":{"bid":1,"sizes":[1,[2,{}],[]]},"tags":["a",2,null]})",
           R"({"twice":1,"twice":2})",
       }) {
    const Event event = Event::from_json(json).value();
    EXPECT_OK(EventView::parse(event.view().bytes()));
    EXPECT_EQ(event.view().json(), json);
  }
}

TEST(Event, KeepsEveryBitOfADouble) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 100'000; ++round) {
    const double price = static_cast<double>(random() % 100'000'000) / std::pow(10.0, random() % 10);
    const double real = round % 2 == 0 ? price : std::bit_cast<double>(random());
    if (!std::isfinite(real)) continue;
    const Event event{{"x", real}};
    const Event reread = Event::from_json(event.view().json()).value();
    ASSERT_EQ(std::bit_cast<std::uint64_t>(reread.view()["x"].number()), std::bit_cast<std::uint64_t>(real));
  }
}

TEST(Event, HasTheDocumentedBytes) {
  Event event{{"s", "SAP"}, {"p", 90.5}, {"n", -2}};
  event.set_payload("xy");
  EXPECT_EQ(event.view().bytes(), "\x01\x02xy\x01s\x06\x03SAP\x01p\x11\x92\x0e\x01n\x03\x03");
}

TEST(Event, CarriesAnOpaquePayloadBesideItsAttributes) {
  const std::string payload("\0\xff\x01", 3);
  Event event{{"a", 1}};
  event.set_payload("replaced").set_payload(payload).begin_array("long");
  for (int element = 0; element < 200; ++element) event.add(element);
  event.end();
  const EventView view = EventView::parse(event.view().bytes()).value();
  EXPECT_EQ(view.payload(), payload);
  EXPECT_EQ(view["a"].integer(), 1);
  EXPECT_THAT(view.json(), ::testing::EndsWith(",198,199]}"));
}

TEST(Event, NamesWhatIsWrongWithJson) {
  EXPECT_THAT(outcome(Event::from_json("[1, 2]")), HasSubstr("expected a JSON object"));
  EXPECT_THAT(outcome(Event::from_json(R"({"n": 5)")), HasSubstr("is missing"));
  EXPECT_THAT(outcome(Event::from_json(R"({"n": 18446744073709551616})")), HasSubstr("64 bits"));
  EXPECT_THAT(outcome(Event::from_json("{\"n\": \"\xff\"}")), HasSubstr("not UTF-8"));
}

TEST(Event, IsAcceptedUpToEachLimitAndNoFurther) {
  const auto of_size = [](std::size_t size) { return R"({"a":")" + std::string(size - 8, 'x') + R"("})"; };
  EXPECT_OK(Event::from_json(of_size(mebibyte)));
  EXPECT_THAT(outcome(Event::from_json(of_size(mebibyte + 1))), HasSubstr("limits.event_size"));

  const Event deepest = Event::from_json(nested_json(200)).value();
  EXPECT_OK(EventView::parse(deepest.view().bytes()));
  EXPECT_OK(EventBatch().add(deepest.view().bytes()));
  EXPECT_THAT(outcome(EventView::parse(deepest.view().bytes(), {.nesting = 199})), HasSubstr("limits.nesting"));
  EXPECT_THAT(outcome(EventBatch().add(deepest.view().bytes(), {.nesting = 199})), HasSubstr("limits.nesting"));
  EXPECT_THAT(outcome(Event::from_json(nested_json(201))), HasSubstr("limits.nesting"));
  EXPECT_THAT(outcome(Event::from_json(nested_json(50'000))), HasSubstr("limits.nesting"));
}

TEST(Event, RefusesBytesThatJsonCouldNotHold) {
  EXPECT_THAT(outcome(EventView::parse(Event{{"x", std::nan("")}}.view().bytes())), HasSubstr("not finite"));
  EXPECT_THAT(outcome(EventView::parse(Event{{"x", "\xff"}}.view().bytes())), HasSubstr("UTF-8"));
  EXPECT_THAT(outcome(EventView::parse(Event{{"\xff", 1}}.view().bytes())), HasSubstr("UTF-8"));
  EXPECT_THAT(outcome(EventView::parse("\x02")), HasSubstr("version 2"));
  const Event whole{{"name", "value"}};
  EXPECT_THAT(outcome(EventView::parse(whole.view().bytes().substr(0, 10))), HasSubstr("cut short"));
}

TEST(EventBatch, FindsTheLastAttributeOfANameInNarrowAndWideEvents) {
  for (const int width : {3, 9, 10, 11, 500}) {
    Event event{{"twice", 1}};
    for (int n = 0; n < width; ++n) event.add(fmt::format("a{}", n), n);
    event.add("twice", 2);
    const Event other{{"a2", "first"}, {"only_here", true}};
    EventBatch batch;
    ASSERT_OK(batch.add(other.view().bytes()));
    ASSERT_OK(batch.add(event.view().bytes()));
    EXPECT_EQ(batch.find(1, "twice").integer(), 2);
    EXPECT_EQ(batch.find(1, "a2").integer(), 2);
    EXPECT_EQ(batch.find(0, "a2").text(), "first");
    EXPECT_TRUE(batch.find(1, "only_here").is_null());
  }
}

TEST(EventBatch, LeavesOutARefusedEvent) {
  const Event bad{{"a", 1}, {"b", "\xff"}};
  const Event good{{"c", 3}};
  EventBatch batch;
  EXPECT_FALSE(batch.add(bad.view().bytes()));
  ASSERT_OK(batch.add(good.view().bytes()));
  ASSERT_EQ(batch.size(), 1U);
  EXPECT_EQ(batch.fields(0).size(), 1U);
}

}  // namespace
}  // namespace streamhub
