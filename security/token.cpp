#include "security/token.hpp"

#include <cstring>

#include <sodium.h>

#include "common/check.hpp"

namespace streamhub::security {
namespace {

std::string hex_of(const std::array<unsigned char, 32>& bytes) {
  std::string text((2 * bytes.size()) + 1, '\0');
  sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
  text.pop_back();  // the terminator
  return text;
}

}  // namespace

Digest Digest::of(std::string_view token) {
  Digest digest;
  crypto_hash_sha256(digest.bytes_.data(), reinterpret_cast<const unsigned char*>(token.data()), token.size());
  return digest;
}

std::optional<Digest> Digest::from_hex(std::string_view text) {
  Digest digest;
  auto& bytes = digest.bytes_;
  const bool is_read = text.size() == 2 * bytes.size() && sodium_hex2bin(bytes.data(), bytes.size(), text.data(),
                                                                         text.size(), nullptr, nullptr, nullptr) == 0;
  return is_read ? std::optional(digest) : std::nullopt;
}

std::string Digest::hex() const { return hex_of(bytes_); }

bool Digest::operator==(const Digest& other) const {
  return sodium_memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) == 0;
}

std::size_t Digest::prefix() const {
  std::size_t first = 0;
  std::memcpy(&first, bytes_.data(), sizeof first);
  return first;
}

std::string new_token() {
  check(sodium_init() >= 0, "libsodium has started");
  std::array<unsigned char, 32> bytes{};
  randombytes_buf(bytes.data(), bytes.size());
  return "sh_" + hex_of(bytes);
}

}  // namespace streamhub::security
