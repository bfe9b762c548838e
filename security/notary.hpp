#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "libfilter/event/marking.hpp"

namespace streamhub::security {

/// Makes tags and signs privileges with the cluster's secret. Any DCCP can so check what another has handed out, and
/// none keeps a table that would have to move, recover or be bounded.
class Notary {
 public:
  static constexpr std::size_t secret_size = 32;
  static std::string new_secret();

  explicit Notary(std::string_view secret);

  /// Whether a tag was made at run time, and so is none of the configuration's.
  static bool has_made(std::string_view tag) { return tag.starts_with('~'); }

  /// A unit's host keeps its privileges, and so signs none.
  static bool is_of_a_unit(std::string_view tag) { return tag.starts_with("~u"); }

  /// Without the secret, nobody can tell the number from it.
  static std::string name_unit_tag(std::string_view secret, std::uint64_t number);

  /// With all rights. Only the same service with the same seed gets the same tag.
  [[nodiscard]] Privilege make_tag(std::string_view service, std::string_view seed) const;

  /// `origin` is the service that has the tag to delegate from the configuration. A run-time tag has none.
  [[nodiscard]] Privilege issue(std::string_view service, std::string tag, Rights rights,
                                std::string_view origin) const;

  /// Nothing unless it was issued to this service just so.
  [[nodiscard]] std::optional<std::string> origin_of(const Privilege& privilege, std::string_view service) const;

 private:
  [[nodiscard]] std::string sign(std::initializer_list<std::string_view> fields) const;

  std::string secret_;
};

}  // namespace streamhub::security
