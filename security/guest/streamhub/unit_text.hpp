// Texts for units, which have no C++ library. unit.hpp includes this.

#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)
#include <streamhub/unit_abi.hpp>

namespace streamhub::unit {

/// Bytes that somebody else owns.
struct Text {
  constexpr Text() = default;
  constexpr Text(const char* first, uint32_t count) : data(first), size(count) {}
  constexpr Text(const char* ended) : data(ended) {
    while (ended[size] != '\0') ++size;
  }

  const char* data = "";
  uint32_t size = 0;
};

inline bool operator==(Text one, Text other) {
  return one.size == other.size && __builtin_memcmp(one.data, other.data, one.size) == 0;
}

template <typename Item>
abi::Span span_of(const Item* first, uint32_t count) {
  return {reinterpret_cast<uintptr_t>(first), count};
}

/// A text of its own. What does not fit is cut off.
template <uint32_t Room = 64>
class String {
 public:
  String() = default;
  String(Text text) { *this << text; }
  template <uint32_t Other>
  String(const String<Other>& other) : String(Text(other)) {}
  operator Text() const { return {bytes_, size_}; }
  [[nodiscard]] bool is_whole() const { return is_whole_; }

  String& operator<<(Text text) {
    for (uint32_t index = 0; index < text.size && (is_whole_ = size_ < Room); ++index)
      bytes_[size_++] = text.data[index];
    return *this;
  }

  String& operator<<(int64_t number) {
    if (number < 0) *this << "-";
    if (number / 10 != 0) *this << (number < 0 ? -(number / 10) : number / 10);
    const char digit = static_cast<char>('0' + (number < 0 ? -(number % 10) : number % 10));
    return *this << Text(&digit, 1);
  }

  /// For the host to write in; `filled` takes its answer.
  [[nodiscard]] abi::Span room() { return span_of(bytes_, Room); }
  void filled(const abi::Span& answer) {
    is_whole_ = answer.size <= Room;
    size_ = is_whole_ ? static_cast<uint32_t>(answer.size) : Room;
  }

 private:
  char bytes_[Room];  // NOLINT(*-avoid-c-arrays)
  uint32_t size_ = 0;
  bool is_whole_ = true;
};

}  // namespace streamhub::unit

// The compiler calls these, and without a C library nobody else has them.
#if defined(__wasm__) && !__STDC_HOSTED__
extern "C" {
__attribute__((weak, no_builtin)) void* memmove(void* to, const void* from, size_t size) {
  auto* const target = static_cast<char*>(to);
  const auto* const source = static_cast<const char*>(from);
  if (target < source) {
    for (size_t index = 0; index < size; ++index) target[index] = source[index];
  } else {
    while (size-- > 0) target[size] = source[size];
  }
  return to;
}

__attribute__((weak, no_builtin)) void* memcpy(void* to, const void* from, size_t size) {
  return memmove(to, from, size);
}

__attribute__((weak, no_builtin)) void* memset(void* to, int byte, size_t size) {
  while (size-- > 0) static_cast<char*>(to)[size] = static_cast<char>(byte);
  return to;
}

__attribute__((weak, no_builtin)) int memcmp(const void* one, const void* other, size_t size) {
  for (size_t index = 0; index < size; ++index) {
    const int difference =
        static_cast<const unsigned char*>(one)[index] - static_cast<const unsigned char*>(other)[index];
    if (difference != 0) return difference;
  }
  return 0;
}
}
#endif
