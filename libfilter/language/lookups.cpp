#include "libfilter/language/lookups.hpp"

#include <algorithm>

#include "libfilter/language/expression.hpp"

namespace streamhub::filter {
namespace {

constexpr std::size_t large_bytes = 512;
constexpr int scans_before_sorting = 16;

/// The container's items in order, or null while scanning it is the cheaper way.
const auto* sorted(auto& known, std::string_view contents, const auto& items, auto before) {
  const char* const place = contents.data();
  auto* entry = contents.size() < large_bytes ? nullptr : &known[place];
  if (entry != nullptr && ++entry->lookups == scans_before_sorting) {
    for (const auto& item : items) entry->items.push_back(item);
    std::ranges::stable_sort(entry->items, before);
  }
  return entry == nullptr || entry->items.empty() ? nullptr : &entry->items;
}

}  // namespace

Value Lookups::member(const Value& object, std::string_view name) {
  const auto by_name = [](const Member& left, const Member& right) { return left.name < right.name; };
  const auto* members = sorted(objects_, object.contents(Value::Kind::object), object.members(), by_name);
  if (members == nullptr) return object[name];
  const auto named = std::ranges::equal_range(*members, name, {}, &Member::name);
  return named.empty() ? Value() : named.back().value;
}

bool Lookups::contains(const Value& array, const Value& wanted) {
  if (const auto* elements = sorted(arrays_, array.contents(Value::Kind::array), array.elements(), precedes)) {
    return type_of(wanted) != Type::other && std::ranges::binary_search(*elements, wanted, precedes);
  }
  bool found = false;
  for (const Value& element : array.elements()) found = found || std::is_eq(compare(wanted, element));
  return found;
}

}  // namespace streamhub::filter
