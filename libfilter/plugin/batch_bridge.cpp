#include "libfilter/plugin/batch_bridge.hpp"

#include <algorithm>

#include "libfilter/event/encoding.hpp"

namespace streamhub::filter {
namespace {

streamhub_bytes to_c(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

streamhub_value value_to_c(const Value& value) {
  const auto number = [&](std::uint32_t kind, std::int64_t integer) {
    return streamhub_value{.kind = kind, .integer = integer, .number = value.number()};
  };
  const auto contents = [&](std::uint32_t kind) {
    return streamhub_value{.kind = kind, .bytes = to_c(value.contents(value.kind()))};
  };
  switch (value.kind()) {
    case Value::Kind::null: break;
    case Value::Kind::boolean: return {.kind = STREAMHUB_BOOLEAN, .integer = value.boolean() ? 1 : 0};
    case Value::Kind::integer: return number(STREAMHUB_INTEGER, value.integer());
    case Value::Kind::large_integer:
      return number(STREAMHUB_LARGE_INTEGER, static_cast<std::int64_t>(value.large_integer()));
    case Value::Kind::real: return number(STREAMHUB_REAL, 0);
    case Value::Kind::text: return contents(STREAMHUB_TEXT);
    case Value::Kind::array: return contents(STREAMHUB_ARRAY);
    case Value::Kind::object: return contents(STREAMHUB_OBJECT);
  }
  return {};
}

int next_item(streamhub_value* container, streamhub_bytes* name, streamhub_value* item) {
  std::string_view rest(container->bytes.data, container->bytes.size);
  Member member;
  const bool found = (container->kind == STREAMHUB_OBJECT && encoding::read(rest, member)) ||
                     (container->kind == STREAMHUB_ARRAY && encoding::read(rest, member.value));
  if (!found) return 0;
  container->bytes = to_c(rest);
  if (name != nullptr) *name = to_c(member.name);
  *item = value_to_c(member.value);
  return 1;
}

BatchBridge& bridge_of(const streamhub_batch* batch, std::size_t event) {
  check(event < batch->events, "a plug-in names only the events of its batch");
  return *static_cast<BatchBridge*>(batch->host);
}

}  // namespace

BatchBridge::BatchBridge(const EventBatch& events) : events_(events), reported_(events.size()) {
  batch_ = {.size = sizeof batch_, .events = events.size(), .host = this, .next = next_item};
  batch_.attribute = [](const streamhub_batch* batch, std::size_t event, const char* name) {
    return value_to_c(bridge_of(batch, event).events_.find(event, name));
  };
  batch_.attributes = [](const streamhub_batch* batch, std::size_t event) {
    return value_to_c(bridge_of(batch, event).events_.event(event).attributes());
  };
  batch_.payload = [](const streamhub_batch* batch, std::size_t event) {
    return to_c(bridge_of(batch, event).events_.event(event).payload());
  };
  batch_.report = [](const streamhub_batch* batch, std::size_t event, std::uint64_t id) {
    bridge_of(batch, event).reported_[event].push_back(SubscriptionId{id});
  };
}

const std::vector<SubscriptionId>& BatchBridge::reported(std::size_t event) {
  std::vector<SubscriptionId>& ids = reported_[event];
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

}  // namespace streamhub::filter
