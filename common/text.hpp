#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace streamhub {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;
constexpr std::size_t gibibyte = 1024 * mebibyte;

/// Whether a byte of UTF-8 continues a code point rather than starts one.
constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// A user's text made fit for a message or a log: in quotes, cut short, on one line, and valid UTF-8.
std::string excerpt(std::string_view text, std::size_t max_bytes = 40);

/// "512 B", "1 MiB", "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

/// "1,234,567".
std::string format_count(std::uint64_t count);

/// The system's words for an errno value.
std::string system_message(int error_number);

}  // namespace streamhub
