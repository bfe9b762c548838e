// Hashes that are the same on every host and in every release, and the scheme that needs nothing else.

#pragma once

#include <cstdint>
#include <string_view>

#include "libcluster/scheme.hpp"

namespace streamhub::cluster {

/// Fibonacci hashing, which spreads consecutive numbers evenly over the 32-bit ones.
constexpr std::uint32_t scatter(std::uint64_t number) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return static_cast<std::uint32_t>((number * golden_ratio) >> 32U);
}

/// FNV-1a, scattered.
constexpr std::uint32_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return scatter(hash);
}

constexpr std::uint16_t hashed_partition(filter::SubscriptionId id, std::uint16_t partitions) {
  return static_cast<std::uint16_t>((std::uint64_t{scatter(static_cast<std::uint64_t>(id))} * partitions) >> 32U);
}

/// Goes by the id alone, and never reads the filter.
class Hash final : public Scheme {
 public:
  static constexpr std::string_view scheme_name = "hash";

  [[nodiscard]] std::string_view name() const override { return scheme_name; }

  std::optional<std::uint16_t> prefer(filter::SubscriptionId id, std::string_view /*filter*/,
                                      const Balance& balance) override {
    return hashed_partition(id, balance.partitions());
  }
};

}  // namespace streamhub::cluster
