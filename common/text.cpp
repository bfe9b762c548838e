#include "common/text.hpp"

#include <array>
#include <system_error>

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

namespace streamhub {

std::string excerpt(std::string_view text, std::size_t max_bytes) {
  namespace utf = boost::locale::utf;
  std::string out = "'";
  const auto* next = text.begin();
  while (next != text.end() && out.size() <= max_bytes) {
    const auto* start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    const bool control = point < 0x20 || (point >= 0x7F && point < 0xA0);
    if (control || point == utf::illegal || point == utf::incomplete) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
      next = start + 1;
    } else {
      out.append(start, next);
    }
  }
  return out + (next == text.end() ? "'" : "…'");
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= kibibyte && unit + 1 < units.size(); ++unit) amount /= kibibyte;
  return fmt::format("{:.4g} {}", amount, units[unit]);
}

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string system_message(int error_number) { return std::generic_category().message(error_number); }

}  // namespace streamhub
