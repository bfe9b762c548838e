#include <algorithm>
#include <array>
#include <charconv>

#include "libfilter/event/json.hpp"

namespace streamhub {
namespace {

std::string_view append_number(std::string& out, auto number) {
  std::array<char, 32> digits{};
  const std::size_t start = out.size();
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  return std::string_view(out).substr(start);
}

void append_real(std::string& out, double real) {
  // Without a point or an exponent it would read back as an integer.
  if (append_number(out, real).find_first_of(".e") == std::string_view::npos) out += ".0";
}

void append_text(std::string& out, std::string_view text) {
  const auto needs_escape = [](char byte) {
    return static_cast<unsigned char>(byte) < 0x20 || byte == '"' || byte == '\\';
  };
  out += '"';
  for (const auto* next = text.begin();; ++next) {
    const auto* plain = next;
    next = std::find_if(next, text.end(), needs_escape);
    out.append(plain, next);
    if (next == text.end()) break;
    switch (*next) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default: out += fmt::format("\\u{:04x}", int{*next});
    }
  }
  out += '"';
}

void append_item(std::string& out, const Value& element) { append_json(out, element); }

void append_item(std::string& out, const Member& member) {
  append_text(out, member.name);
  out += ':';
  append_json(out, member.value);
}

void append_items(std::string& out, char open, const auto& items, char close) {
  out += open;
  const std::size_t start = out.size();
  for (const auto& item : items) {
    if (out.size() != start) out += ',';
    append_item(out, item);
  }
  out += close;
}

}  // namespace

void append_json(std::string& out, const Value& value) {
  switch (value.kind()) {
    case Value::Kind::null: out += "null"; break;
    case Value::Kind::boolean: out += value.boolean() ? "true" : "false"; break;
    case Value::Kind::integer: append_number(out, value.integer()); break;
    case Value::Kind::large_integer: append_number(out, value.large_integer()); break;
    case Value::Kind::real: append_real(out, value.number()); break;
    case Value::Kind::text: append_text(out, value.text()); break;
    case Value::Kind::array: append_items(out, '[', value.elements(), ']'); break;
    case Value::Kind::object: append_items(out, '{', value.members(), '}'); break;
  }
}

}  // namespace streamhub
