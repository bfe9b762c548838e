#include <simdjson.h>

#include "libfilter/event/encoding.hpp"
#include "libfilter/event/json.hpp"

namespace streamhub {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

Value scalar(element json) {
  switch (json.type()) {
    case element_type::BOOL: return json.get_bool().value_unsafe();
    case element_type::INT64: return json.get_int64().value_unsafe();
    case element_type::UINT64: return json.get_uint64().value_unsafe();
    case element_type::DOUBLE: return json.get_double().value_unsafe();
    case element_type::STRING: return json.get_string().value_unsafe();
    default: return {};
  }
}

bool add_contents(Event& event, element container, std::size_t levels_left);

/// `name` is one name for a member, and nothing for an element. False when the value is nested too deep.
bool add(Event& event, element json, std::size_t levels_left, auto... name) {
  if (json.is_object()) {
    event.begin_object(name...);
  } else if (json.is_array()) {
    event.begin_array(name...);
  } else {
    event.add(name..., scalar(json));
    return true;
  }
  if (levels_left == 0 || !add_contents(event, json, levels_left - 1)) return false;
  event.end();
  return true;
}

bool add_contents(Event& event, element container, std::size_t levels_left) {
  bool fits = true;
  if (container.is_object()) {
    const simdjson::dom::object members = container.get_object().value_unsafe();
    for (const auto member : members) fits = fits && add(event, member.value, levels_left, member.key);
  } else {
    const simdjson::dom::array elements = container.get_array().value_unsafe();
    for (const element item : elements) fits = fits && add(event, item, levels_left);
  }
  return fits;
}

std::string_view cause_of(simdjson::error_code error) {
  switch (error) {
    case simdjson::EMPTY: return "there is nothing but white space";
    case simdjson::UTF8_ERROR: return "it is not UTF-8";
    case simdjson::NUMBER_ERROR: return "a number is malformed, or does not fit 64 bits";
    case simdjson::UNCLOSED_STRING: return "a string is not closed";
    case simdjson::STRING_ERROR: return "a string has a bad escape";
    case simdjson::UNESCAPED_CHARS: return "a string holds a control character that is not escaped";
    case simdjson::T_ATOM_ERROR:
    case simdjson::F_ATOM_ERROR:
    case simdjson::N_ATOM_ERROR: return "a word other than true, false or null stands outside quotes";
    case simdjson::TAPE_ERROR: return "a brace, bracket, comma, colon or double quote is missing or misplaced";
    default: return simdjson::error_message(error);
  }
}

Error refusal_of(std::string_view json, simdjson::error_code error) {
  if (json == "{" || json == "[") {
    return bad_input("expected one whole JSON object on each line, found {}; jq -c writes that form", excerpt(json));
  }
  return bad_input("{} is not valid JSON: {}", excerpt(json), cause_of(error));
}

}  // namespace

struct JsonParser::State {
  Limits limits;
  simdjson::dom::parser parser;
  std::string padded;
  Event event;
};

JsonParser::JsonParser(const Limits& limits) : state_(std::make_unique<State>()) { state_->limits = limits; }
JsonParser::JsonParser(JsonParser&&) noexcept = default;
JsonParser& JsonParser::operator=(JsonParser&&) noexcept = default;
JsonParser::~JsonParser() = default;

void JsonParser::set_limits(const Limits& limits) { state_->limits = limits; }

Result<EventView> JsonParser::parse(std::string_view json) {
  static_assert(Limits::deepest_nesting < simdjson::DEFAULT_MAX_DEPTH);
  auto& [limits, parser, padded, event] = *state_;
  if (json.size() > limits.event_size) return encoding::too_large(json.size(), limits);

  padded.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
  element root;
  const auto error = parser.parse(padded.data(), json.size(), false).get(root);
  if (error == simdjson::DEPTH_ERROR) return encoding::too_deep(limits);
  if (error != simdjson::SUCCESS) return refusal_of(json, error);
  if (!root.is_object()) return bad_input("expected a JSON object, found {}", excerpt(json));

  event.clear();
  if (!add_contents(event, root, limits.nesting - 1)) return encoding::too_deep(limits);
  const EventView view = event.view();
  if (view.bytes().size() > limits.event_size) return encoding::too_large(view.bytes().size(), limits);
  return view;
}

}  // namespace streamhub
