#include "libfilter/event/encoding.hpp"

#include <simdjson.h>

namespace streamhub::encoding {
namespace {

void write_tag(std::string& out, Tag tag) { out.push_back(static_cast<char>(tag)); }

void write_real(std::string& out, double real) {
  constexpr double most_digits = 1e14;  // beyond this, the varint is no shorter than the double
  for (std::size_t scale = 0; scale < decimal_scales.size(); ++scale) {
    const double scaled = real * decimal_scales[scale];
    if (!(std::abs(scaled) < most_digits)) break;
    const auto digits = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
    const double decoded = static_cast<double>(digits) / decimal_scales[scale];
    if (std::bit_cast<std::uint64_t>(decoded) == std::bit_cast<std::uint64_t>(real)) {
      out.push_back(static_cast<char>(static_cast<std::size_t>(Tag::decimal) + scale));
      write_varint(out, zigzag(digits));
      return;
    }
  }
  write_tag(out, Tag::real);
  const auto bytes = std::bit_cast<std::array<char, sizeof real>>(real);
  out.append(bytes.data(), bytes.size());
}

}  // namespace

void write_varint(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) out.push_back(static_cast<char>(number | 0x80U));
  out.push_back(static_cast<char>(number));
}

void write_sized(std::string& out, std::string_view bytes) {
  write_varint(out, bytes.size());
  out.append(bytes);
}

void write(std::string& out, const Value& value) {
  const auto varint = [&](Tag tag, std::uint64_t number) {
    write_tag(out, tag);
    write_varint(out, number);
  };
  const auto sized = [&](Tag tag) {
    write_tag(out, tag);
    write_sized(out, value.contents(value.kind()));
  };
  switch (value.kind()) {
    case Value::Kind::null: write_tag(out, Tag::null); break;
    case Value::Kind::boolean: write_tag(out, value.boolean() ? Tag::yes : Tag::no); break;
    case Value::Kind::integer: varint(Tag::integer, zigzag(value.integer())); break;
    case Value::Kind::large_integer: varint(Tag::large_integer, value.large_integer()); break;
    case Value::Kind::real: write_real(out, value.number()); break;
    case Value::Kind::text: sized(Tag::text); break;
    case Value::Kind::array: sized(Tag::array); break;
    case Value::Kind::object: sized(Tag::object); break;
  }
}

bool is_utf8(std::string_view text) {
  constexpr std::size_t worth_a_call = 24;
  if (text.size() < worth_a_call) {
    unsigned bits = 0;
    for (const char byte : text) bits |= static_cast<unsigned char>(byte);
    if (bits < 0x80) return true;
  }
  return simdjson::validate_utf8(text);
}

Result<std::string_view> open(std::string_view event, const Limits& limits) {
  if (event.size() > limits.event_size) return too_large(event.size(), limits);
  if (event.empty()) return malformed();
  if (event.front() != version) {
    return bad_input("the event has encoding version {}, and only version {} is known",
                     int{static_cast<std::uint8_t>(event.front())}, int{version});
  }
  event.remove_prefix(1);
  std::string_view payload;
  if (!read_sized(event, payload)) return malformed();
  return event;
}

Result<> validate(const Value& value, std::size_t depth, const Limits& limits) {
  if (value.is_text()) return is_utf8(value.text()) ? Result<>() : not_utf8();
  if (!value.is_array() && !value.is_object()) return {};
  if (depth >= limits.nesting) return too_deep(limits);
  for (std::string_view rest = value.contents(value.kind()); !rest.empty();) {
    Member member;
    if (!(value.is_object() ? read(rest, member) : read(rest, member.value))) return malformed();
    if (!is_utf8(member.name)) return not_utf8();
    if (member.value.kind() >= Value::Kind::text) STREAMHUB_TRY(validate(member.value, depth + 1, limits));
  }
  return {};
}

Error malformed() {
  return bad_input("the event is cut short, or holds an unknown tag or a number that is not finite");
}

Error not_utf8() { return bad_input("the event holds text that is not UTF-8"); }

Error too_large(std::size_t size, const Limits& limits) {
  return bad_input("the event has {} bytes, over the limit of {} (limits.event_size)", format_count(size),
                   format_bytes(limits.event_size));
}

Error too_deep(const Limits& limits) {
  return bad_input("the event is nested deeper than the limit of {} (limits.nesting)", limits.nesting);
}

}  // namespace streamhub::encoding
