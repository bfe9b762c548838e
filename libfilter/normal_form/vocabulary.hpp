#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <boost/container/small_vector.hpp>

#include "libfilter/event/value.hpp"
#include "libfilter/language/expression.hpp"
#include "libfilter/normal_form/dictionary.hpp"
#include "libfilter/normal_form/keys.hpp"

namespace streamhub::filter {

using AttributeId = std::uint32_t;

/// The ways of looking at an attribute. In the first two an event has one key; in the others it may have many.
enum class Aspect : std::uint8_t { value, text_order, prefix, element };

/// One aspect of one attribute: what a clause tests.
enum class Feature : std::uint32_t {};

constexpr std::uint32_t aspects = 4;

constexpr Feature feature_of(AttributeId attribute, Aspect aspect) {
  return Feature{(attribute * aspects) + static_cast<std::uint32_t>(aspect)};
}
constexpr AttributeId attribute_of(Feature feature) { return static_cast<std::uint32_t>(feature) / aspects; }
constexpr Aspect aspect_of(Feature feature) {
  return static_cast<Aspect>(static_cast<std::uint32_t>(feature) % aspects);
}
constexpr bool has_one_key(Feature feature) { return aspect_of(feature) <= Aspect::text_order; }

/// The attributes and the texts ("terms") that a library's filters name. A word is forgotten with the last filter
/// that names it.
class Vocabulary {
 public:
  /// The words that one filter holds.
  using Lease = boost::container::small_vector<std::uint32_t, 4>;

  AttributeId hold(const Attribute& attribute, Lease& lease);

  /// The key of a boolean, number or text.
  Key hold(const Value& constant, Lease& lease);

  void release(const Lease& lease);

  /// A top-level attribute, or a member of `parent`.
  [[nodiscard]] std::optional<AttributeId> find(std::string_view name, std::optional<AttributeId> parent = {}) const {
    return attributes_.find(scope_of(parent), name);
  }

  [[nodiscard]] Key key_of(const Value& value) const {
    if (value.is_number()) return keys::of_number(value.number());
    if (value.is_text()) {
      const auto term = terms_.find(0, value.text());
      return term ? keys::of_term(*term) : keys::unnamed_text;
    }
    if (value.is_boolean()) return keys::of_boolean(value.boolean());
    return value.is_null() ? keys::absent : keys::container;
  }

  /// The text that a key stands for.
  [[nodiscard]] std::string_view term(Key key) const {
    return terms_.spelling(static_cast<std::uint32_t>(key - keys::of_term(0)));
  }

  /// Every attribute id is below this.
  [[nodiscard]] std::size_t attribute_capacity() const { return attributes_.capacity(); }
  [[nodiscard]] bool has_nested_attributes() const { return nested_holds_ > 0; }
  [[nodiscard]] std::size_t size() const { return attributes_.size() + terms_.size(); }

 private:
  static std::uint32_t scope_of(std::optional<AttributeId> parent) { return parent ? *parent + 1 : 0; }

  Dictionary attributes_;
  Dictionary terms_;
  std::size_t nested_holds_ = 0;
};

}  // namespace streamhub::filter
