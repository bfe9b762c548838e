#include "common/net/address.hpp"

#include <algorithm>
#include <charconv>

#include "common/text.hpp"

namespace streamhub::net {

Result<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto allowed = [&](char letter) {
    return letter > ' ' && letter <= '~' && letter != '/' && (bracketed || letter != ':');
  };
  if (colon == std::string_view::npos || host.empty() || !std::ranges::all_of(host, allowed)) {
    return bad_input("{} is no address: expected HOST:PORT, such as 127.0.0.1:7400", excerpt(text));
  }
  Address address{std::string(host)};
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), address.port);
  if (error != std::errc() || end != text.end()) return bad_input("{} needs a port from 0 to 65535", excerpt(text));
  return address;
}

std::string Address::to_string() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

}  // namespace streamhub::net
