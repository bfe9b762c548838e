// Plain structs in archives, field by field, with no code for each. So a struct's layout is its format: changing one
// that is stored or sent takes a new version of the archive.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>

#include <boost/pfr/core.hpp>

#include "common/archive.hpp"
#include "common/text.hpp"

namespace streamhub {
namespace packing {

template <typename Type, template <typename...> class Template>
constexpr bool is = false;
template <template <typename...> class Template, typename... Arguments>
constexpr bool is<Template<Arguments...>, Template> = true;

template <typename Type>
concept Scalar = std::is_arithmetic_v<Type> || std::is_enum_v<Type> || is<Type, std::chrono::duration>;

struct NoSpecialCases {};

template <typename Variant, std::size_t Index = 0>
void emplace_by_index(Variant& variant, std::size_t index) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    throw std::out_of_range("it holds something of an unknown kind");
  } else if (index == Index) {
    variant.template emplace<Index>();
  } else {
    emplace_by_index<Variant, Index + 1>(variant, index);
  }
}

}  // namespace packing

/// `special` is given whatever it can be called with, at any depth.
template <typename Type, typename Special = packing::NoSpecialCases>
void pack(OutputArchive& archive, const Type& value, const Special& special = {}) {
  const auto part = [&](const auto& inner) { pack(archive, inner, special); };
  if constexpr (std::is_invocable_v<Special, OutputArchive&, const Type&>) {
    special(archive, value);
  } else if constexpr (packing::Scalar<Type>) {
    archive.save_binary(&value, sizeof value);
  } else if constexpr (std::is_same_v<Type, std::string>) {
    part(std::uint64_t{value.size()});
    archive.save_binary(value.data(), value.size());
  } else if constexpr (packing::is<Type, std::optional>) {
    part(value.has_value());
    if (value) part(*value);
  } else if constexpr (packing::is<Type, std::variant>) {
    part(static_cast<std::uint8_t>(value.index()));
    std::visit(part, value);
  } else if constexpr (packing::is<Type, std::pair>) {
    part(value.first);
    part(value.second);
  } else if constexpr (std::ranges::range<Type>) {
    part(std::uint64_t{value.size()});
    for (const auto& item : value) part(item);
  } else {
    boost::pfr::for_each_field(value, part);
  }
}

/// Fills an empty value. Memory is taken as bytes are read, whatever a length claims. Like the archive, it throws when
/// the bytes run out, which `read_archive` turns into an error.
template <typename Type, typename Special = packing::NoSpecialCases>
void unpack(InputArchive& archive, Type& value, const Special& special = {}) {
  const auto part = [&](auto& inner) { unpack(archive, inner, special); };
  if constexpr (std::is_invocable_v<Special, InputArchive&, Type&>) {
    special(archive, value);
  } else if constexpr (std::is_same_v<Type, bool>) {
    value = load<std::uint8_t>(archive) != 0;
  } else if constexpr (packing::Scalar<Type>) {
    archive.load_binary(&value, sizeof value);
  } else if constexpr (std::is_same_v<Type, std::string>) {
    for (auto rest = load<std::uint64_t>(archive); rest > 0;) {
      const std::size_t piece = std::min(rest, mebibyte);
      value.resize(value.size() + piece);
      archive.load_binary(&value[value.size() - piece], piece);
      rest -= piece;
    }
  } else if constexpr (packing::is<Type, std::optional>) {
    if (load<std::uint8_t>(archive) != 0) part(*(value = typename Type::value_type{}));
  } else if constexpr (packing::is<Type, std::variant>) {
    packing::emplace_by_index(value, load<std::uint8_t>(archive));
    std::visit(part, value);
  } else if constexpr (packing::is<Type, std::pair>) {
    part(value.first);
    part(value.second);
  } else if constexpr (std::ranges::range<Type>) {
    for (auto count = load<std::uint64_t>(archive); count > 0; --count) {
      if constexpr (requires { typename Type::mapped_type; }) {
        typename Type::key_type key{};
        part(key);
        part(value[key]);
      } else {
        typename Type::value_type item{};
        part(item);
        value.insert(value.end(), std::move(item));
      }
    }
  } else {
    boost::pfr::for_each_field(value, part);
  }
}

template <typename Type, typename Special = packing::NoSpecialCases>
std::string to_archive(ArchiveFormat format, const Type& value, const Special& special = {}) {
  return write_archive(format, [&](OutputArchive& archive) { pack(archive, value, special); });
}

template <typename Type, typename Special = packing::NoSpecialCases>
Result<Type> from_archive(ArchiveFormat format, std::string_view bytes, const Special& special = {}) {
  Type value{};
  STREAMHUB_TRY(read_archive(format, bytes, [&](InputArchive& archive) {
    unpack(archive, value, special);
    return Result<>();
  }));
  return value;
}

}  // namespace streamhub
