#include "libfilter/event/event.hpp"

#include "libfilter/event/encoding.hpp"
#include "libfilter/event/json.hpp"

namespace streamhub {
namespace {

struct Sections {
  std::string_view payload;
  std::string_view members;
};

Sections sections_of(std::string_view event) {
  if (event.empty()) return {};
  Sections sections{.members = event.substr(1)};
  return encoding::read_sized(sections.members, sections.payload) ? sections : Sections{};
}

}  // namespace

Result<EventView> EventView::parse(std::string_view bytes, const Limits& limits) {
  const auto members = encoding::open(bytes, limits);
  if (!members) return members.error();
  STREAMHUB_TRY(encoding::validate(Value(Value::Kind::object, *members), 0, limits));
  return EventView(bytes);
}

std::string_view EventView::payload() const { return sections_of(bytes_).payload; }

Value EventView::attributes() const { return {Value::Kind::object, sections_of(bytes_).members}; }

std::string EventView::json() const {
  std::string out;
  append_json(out, attributes());
  return out;
}

Event::Event(std::initializer_list<Member> attributes) : Event() {
  for (const Member& attribute : attributes) add(attribute.name, attribute.value);
}

Result<Event> Event::from_json(std::string_view json, const Limits& limits) {
  JsonParser parser(limits);
  const auto view = parser.parse(json);
  if (!view) return view.error();
  return Event(*view);
}

Event& Event::add(std::string_view name, const Value& value) {
  encoding::write_sized(bytes_, name);
  return add(value);
}

Event& Event::begin_object(std::string_view name) {
  encoding::write_sized(bytes_, name);
  return begin_object();
}

Event& Event::begin_array(std::string_view name) {
  encoding::write_sized(bytes_, name);
  return begin_array();
}

Event& Event::add(const Value& value) {
  encoding::write(bytes_, value);
  return *this;
}

Event& Event::begin_object() {
  add(Value(Value::Kind::object, {}));
  open_.push_back(bytes_.size());
  return *this;
}

Event& Event::begin_array() {
  add(Value(Value::Kind::array, {}));
  open_.push_back(bytes_.size());
  return *this;
}

Event& Event::end() {
  check(!open_.empty(), "end() needs an open object or array");
  const std::size_t start = open_.back();
  open_.pop_back();
  std::string size;
  encoding::write_varint(size, bytes_.size() - start);
  bytes_.replace(start - 1, 1, size);
  return *this;
}

Event& Event::set_payload(std::string_view payload) {
  std::string bytes(1, encoding::version);
  encoding::write_sized(bytes, payload);
  bytes.append(sections_of(view().bytes()).members);
  bytes_ = std::move(bytes);
  return *this;
}

void Event::clear() {
  bytes_.assign({encoding::version, 0});
  open_.clear();
}

EventView Event::view() const {
  check(open_.empty(), "the event has an object or array that was not ended");
  return EventView(bytes_);
}

}  // namespace streamhub
