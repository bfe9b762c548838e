#include "security/notary.hpp"

#include <array>

#include <fmt/format.h>
#include <sodium.h>

#include "common/check.hpp"
#include "libfilter/event/encoding.hpp"

namespace streamhub::security {
namespace {

/// A proof is this version, the signature, and the origin.
constexpr char proof_version = 1;
constexpr std::size_t signature_size = crypto_generichash_BYTES_MIN;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

}  // namespace

std::string Notary::new_secret() {
  check(sodium_init() >= 0, "libsodium has started");
  std::string secret(secret_size, '\0');
  randombytes_buf(secret.data(), secret.size());
  return secret;
}

Notary::Notary(std::string_view secret) : secret_(secret) {
  check(sodium_init() >= 0 && secret.size() == secret_size, "libsodium has started, and the secret is whole");
}

std::string Notary::sign(std::initializer_list<std::string_view> fields) const {
  std::string text;
  for (const std::string_view field : fields) encoding::write_sized(text, field);
  std::string signature(signature_size, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(signature.data()), signature.size(), bytes_of(text), text.size(),
                     bytes_of(secret_), secret_.size());
  return signature;
}

Privilege Notary::make_tag(std::string_view service, std::string_view seed) const {
  const std::string bits = sign({"tag", service, seed});
  return issue(service, fmt::format("~{:02x}", fmt::join(bytes_of(bits), bytes_of(bits) + bits.size(), "")),
               {true, true, true, true}, {});
}

/// A name gives no right, and needs only to be unlike all others. Its 78 bits fit in a string without an allocation.
std::string Notary::name_unit_tag(std::string_view secret, std::uint64_t number) {
  constexpr std::size_t digits = 13;
  constexpr int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  check(secret.size() == secret_size, "the secret is whole");
  std::array<unsigned char, crypto_shorthash_siphashx24_BYTES> bits{};
  crypto_shorthash_siphashx24(bits.data(), reinterpret_cast<const unsigned char*>(&number), sizeof number,
                              bytes_of(secret));
  std::array<char, sodium_base64_ENCODED_LEN(sizeof bits, variant)> text{};
  return std::string("~u").append(sodium_bin2base64(text.data(), text.size(), bits.data(), bits.size(), variant),
                                  digits);
}

Privilege Notary::issue(std::string_view service, std::string tag, Rights rights, std::string_view origin) const {
  const std::string bits =
      fmt::format("{:d}{:d}{:d}{:d}", rights.add, rights.remove, rights.delegate_add, rights.delegate_remove);
  std::string proof = proof_version + sign({"privilege", service, tag, bits, origin}).append(origin);
  return {std::move(tag), rights, std::move(proof)};
}

std::optional<std::string> Notary::origin_of(const Privilege& privilege, std::string_view service) const {
  if (privilege.proof.size() < 1 + signature_size) return std::nullopt;
  std::string origin = privilege.proof.substr(1 + signature_size);
  const std::string expected = issue(service, privilege.tag, privilege.rights, origin).proof;
  if (sodium_memcmp(expected.data(), privilege.proof.data(), expected.size()) != 0) return std::nullopt;
  return origin;
}

}  // namespace streamhub::security
