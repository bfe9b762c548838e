#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace streamhub::security {

/// The SHA-256 of a token. Servers keep nothing else of it.
class Digest {
 public:
  static Digest of(std::string_view token);
  static std::optional<Digest> from_hex(std::string_view text);
  [[nodiscard]] std::string hex() const;
  [[nodiscard]] std::string bytes() const { return {bytes_.begin(), bytes_.end()}; }

  /// Takes as long whatever the bytes are.
  bool operator==(const Digest& other) const;

  /// For a hash table. How long a search takes then depends on these bytes, which say nothing of a token.
  [[nodiscard]] std::size_t prefix() const;

 private:
  std::array<unsigned char, 32> bytes_{};
};

/// 256 random bits, in letters that are safe in a header, a URL and a shell.
std::string new_token();

}  // namespace streamhub::security
