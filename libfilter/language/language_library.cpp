#include "libfilter/language/language_library.hpp"

#include <algorithm>

#include "common/archive.hpp"
#include "libfilter/language/parser.hpp"

namespace streamhub::filter {
namespace {

constexpr ArchiveFormat snapshot_format{"filter snapshot", 1};

}  // namespace

Result<> LanguageLibrary::add(SubscriptionId id, std::string_view filter) {
  auto gate = parse(filter, limits_);
  return gate ? add(id, filter, std::move(*gate)) : gate.error();
}

Result<> LanguageLibrary::replace(SubscriptionId id, std::string_view filter) {
  auto gate = parse(filter, limits_);
  return gate ? replace(id, filter, std::move(*gate)) : gate.error();
}

Result<> LanguageLibrary::add(SubscriptionId id, std::string_view filter, Expression&& gate) {
  if (contains(id)) return bad_input("subscription {} exists already", static_cast<std::uint64_t>(id));
  insert(id, filter, std::move(gate));
  return {};
}

Result<> LanguageLibrary::replace(SubscriptionId id, std::string_view filter, Expression&& gate) {
  if (!remove(id)) return bad_input("there is no subscription {}", static_cast<std::uint64_t>(id));
  insert(id, filter, std::move(gate));
  return {};
}

std::vector<SubscriptionId> LanguageLibrary::ids() const {
  std::vector<SubscriptionId> all;
  all.reserve(size());
  for_each([&](SubscriptionId id, std::string_view /*filter*/) { all.push_back(id); });
  return all;
}

std::string LanguageLibrary::snapshot() const {
  return write_archive(snapshot_format, [&](OutputArchive& archive) {
    archive << std::uint64_t{size()};
    for_each([&](SubscriptionId id, std::string_view filter) {
      archive << static_cast<std::uint64_t>(id) << std::string(filter);
    });
  });
}

Result<> LanguageLibrary::restore(std::string_view snapshot) {
  std::vector<std::pair<SubscriptionId, std::string>> stored;
  auto read = read_archive(snapshot_format, snapshot, [&](InputArchive& archive) -> Result<> {
    for (auto count = load<std::uint64_t>(archive); count > 0; --count) {
      const SubscriptionId id{load<std::uint64_t>(archive)};
      STREAMHUB_TRY(parse(stored.emplace_back(id, load<std::string>(archive)).second, Limits::widest()));
    }
    return {};
  });
  if (!read) return read;

  for (const SubscriptionId id : ids()) remove(id);
  for (const auto& [id, filter] : stored) {
    if (!contains(id)) insert(id, filter, parse(filter, Limits::widest()).value());
  }
  return {};
}

}  // namespace streamhub::filter
