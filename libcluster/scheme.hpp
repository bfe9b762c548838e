#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/result.hpp"
#include "libcluster/balance.hpp"
#include "libfilter/matches.hpp"

namespace boost::archive {
class binary_iarchive;  // NOLINT(readability-identifier-naming): Boost's name
class binary_oarchive;  // NOLINT(readability-identifier-naming): Boost's name
}  // namespace boost::archive

namespace streamhub::cluster {

/// A way to bring similar subscriptions together. Its state does not grow with their number.
class Scheme {
 public:
  Scheme() = default;
  Scheme(const Scheme&) = delete;
  Scheme& operator=(const Scheme&) = delete;
  virtual ~Scheme() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;

  /// The partition that suits a new subscription, or nothing if the scheme can make nothing of its filter.
  virtual std::optional<std::uint16_t> prefer(filter::SubscriptionId id, std::string_view filter,
                                              const Balance& balance) = 0;

  virtual void save(boost::archive::binary_oarchive& /*archive*/) const {}
  virtual Result<> load(boost::archive::binary_iarchive& /*archive*/) { return {}; }
};

}  // namespace streamhub::cluster
