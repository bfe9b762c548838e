// The bytes of an event, as docs/protocol.md describes them:
//
//   event  = version, sized(payload), member*
//   member = sized(name), value
//   value  = tag, then nothing, a varint, eight bytes or sized(contents)
//
// Every read is checked against the bytes that remain, so it is safe on input that nobody has validated.

#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "common/result.hpp"
#include "libfilter/event/value.hpp"
#include "libfilter/limits.hpp"

namespace streamhub::encoding {

static_assert(std::endian::native == std::endian::little, "doubles are copied as they lie in memory");

constexpr char version = 1;

/// The tags from `decimal` on hold an integer that is divided by the matching entry of `decimal_scales`. Prices
/// take two to four bytes that way.
enum class Tag : std::uint8_t { null, no, yes, integer, large_integer, real, text, array, object, decimal = 16 };

constexpr std::array decimal_scales = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};

constexpr std::uint64_t zigzag(std::int64_t integer) {
  return (static_cast<std::uint64_t>(integer) << 1U) ^ (integer < 0 ? ~std::uint64_t{0} : 0);
}

constexpr std::int64_t unzigzag(std::uint64_t bits) { return static_cast<std::int64_t>((bits >> 1U) ^ -(bits & 1U)); }

void write_varint(std::string& out, std::uint64_t number);
void write_sized(std::string& out, std::string_view bytes);
void write(std::string& out, const Value& value);

/// Each read takes its item off the front of `in`, and returns false when no whole item stands there.
inline bool read_varint(std::string_view& in, std::uint64_t& number) {
  number = 0;
  for (unsigned shift = 0; shift < 64 && !in.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(in.front());
    in.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

inline bool read_sized(std::string_view& in, std::string_view& bytes) {
  std::uint64_t size = 0;
  if (!read_varint(in, size) || size > in.size()) return false;
  bytes = {in.data(), size};
  in.remove_prefix(size);
  return true;
}

inline bool read(std::string_view& in, Value& value) {
  if (in.empty()) return false;
  const auto tag = static_cast<Tag>(in.front());
  in.remove_prefix(1);
  const auto varint = [&](auto convert) {
    std::uint64_t number = 0;
    const bool whole = read_varint(in, number);
    value = convert(number);
    return whole;
  };
  const auto sized = [&](Value::Kind kind) {
    std::string_view bytes;
    const bool whole = read_sized(in, bytes);
    value = Value(kind, bytes);
    return whole;
  };
  switch (tag) {
    case Tag::null: value = Value(); return true;
    case Tag::no:
    case Tag::yes: value = tag == Tag::yes; return true;
    case Tag::integer: return varint(unzigzag);
    case Tag::large_integer: return varint([](std::uint64_t number) { return number; });
    case Tag::text: return sized(Value::Kind::text);
    case Tag::array: return sized(Value::Kind::array);
    case Tag::object: return sized(Value::Kind::object);
    case Tag::real: {
      double real = 0;
      if (in.size() < sizeof real) return false;
      std::memcpy(&real, in.data(), sizeof real);
      in.remove_prefix(sizeof real);
      value = real;
      return std::isfinite(real);
    }
    default: {
      const std::size_t scale = static_cast<std::size_t>(tag) - static_cast<std::size_t>(Tag::decimal);
      if (scale >= decimal_scales.size()) return false;
      return varint(
          [&](std::uint64_t digits) { return static_cast<double>(unzigzag(digits)) / decimal_scales[scale]; });
    }
  }
}

inline bool read(std::string_view& in, Member& member) { return read_sized(in, member.name) && read(in, member.value); }

bool is_utf8(std::string_view text);

/// Checks an event's size and header, and returns its encoded members, which are still to be checked.
Result<std::string_view> open(std::string_view event, const Limits& limits);

/// Checks what `read` does not: that texts are UTF-8, and all that is nested. `depth` is that of the value's parent.
Result<> validate(const Value& value, std::size_t depth, const Limits& limits);

Error malformed();
Error not_utf8();
Error too_large(std::size_t size, const Limits& limits);
Error too_deep(const Limits& limits);

}  // namespace streamhub::encoding
