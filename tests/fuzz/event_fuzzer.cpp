// Any bytes, read as an encoded event and as JSON, are refused or come back the same from JSON.

#include "libfilter/event/event_batch.hpp"

using namespace streamhub;

namespace {

void check_round_trip(EventView event) {
  const std::string json = event.json();
  check(Event::from_json(json, Limits::widest()).value().view().json() == json, "an event survives JSON");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const auto event = EventView::parse(input);
  EventBatch batch;
  check(batch.add(input).ok() == event.ok(), "a batch accepts the events that are valid");
  if (event) {
    check_round_trip(*event);
    for (const std::string_view name : batch.names())
      check(batch.find(0, name).kind() == (*event)[name].kind(), "a batch decodes as a view does");
  }
  if (const auto parsed = Event::from_json(input)) check_round_trip(EventView::parse(parsed->view().bytes()).value());
  return 0;
}
