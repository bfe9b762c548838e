#include "libfilter/event/event_batch.hpp"

#include <algorithm>
#include <ranges>

#include "libfilter/event/encoding.hpp"

namespace streamhub {
namespace {

/// The fields of a wider event are sorted by name, so that finding one does not mean visiting all.
constexpr std::size_t widest_unsorted = 64;

/// So few names are searched one by one, which spares a small batch the hash table.
constexpr std::size_t most_unhashed = 12;

}  // namespace

Result<> EventBatch::add(std::string_view bytes, const Limits& limits) {
  const auto members = encoding::open(bytes, limits);
  if (!members) return members.error();
  if (events_.empty()) {
    fields_.reserve(most_unhashed);
    names_.reserve(most_unhashed);
  }
  if (auto added = add_fields(*members, limits); !added) {
    fields_.resize(starts_.back());
    return added;
  }
  const auto fields = std::span(fields_).subspan(starts_.back());
  if (fields.size() > widest_unsorted) std::ranges::stable_sort(fields, {}, &Field::name);
  events_.emplace_back(bytes);
  starts_.push_back(static_cast<std::uint32_t>(fields_.size()));
  event_bytes_ += bytes.size();
  return {};
}

Result<> EventBatch::add_fields(std::string_view members, const Limits& limits) {
  // Events of one feed mostly have the same names in the same order, which saves hashing them.
  std::uint32_t expected = 0;
  while (!members.empty()) {
    Member member;
    if (!encoding::read(members, member)) return encoding::malformed();
    if (member.value.is_text()) {
      if (!encoding::is_utf8(member.value.text())) return encoding::not_utf8();
    } else if (member.value.is_array() || member.value.is_object()) {
      STREAMHUB_TRY(encoding::validate(member.value, 1, limits));
    }
    if (expected == names_.size() || names_[expected] != member.name) {
      if (!encoding::is_utf8(member.name)) return encoding::not_utf8();
      expected = number_of(member.name);
      if (expected == names_.size()) add_name(member.name);
    }
    fields_.push_back({member.value, expected++});
  }
  return {};
}

std::uint32_t EventBatch::number_of(std::string_view name) const {
  if (numbers_.empty()) return static_cast<std::uint32_t>(std::ranges::find(names_, name) - names_.begin());
  const auto known = numbers_.find(name);
  return known != numbers_.end() ? known->second : static_cast<std::uint32_t>(names_.size());
}

void EventBatch::add_name(std::string_view name) {
  names_.push_back(name);
  if (names_.size() <= most_unhashed) return;
  for (auto next = static_cast<std::uint32_t>(numbers_.size()); next < names_.size(); ++next)
    numbers_.emplace(names_[next], next);
}

void EventBatch::reserve(std::size_t events) {
  if (!events_.empty()) fields_.reserve(std::min(fields_.size() / events_.size(), widest_unsorted) * events);
  events_.reserve(events);
  starts_.reserve(events + 1);
}

Value EventBatch::find(std::size_t index, std::string_view name) const {
  const std::uint32_t number = number_of(name);
  if (number == names_.size()) return {};
  auto candidates = fields(index);
  if (candidates.size() > widest_unsorted) {
    const auto run = std::ranges::equal_range(candidates, number, {}, &Field::name);
    candidates = {run.begin(), run.end()};
  }
  for (const Field& field : std::views::reverse(candidates)) {
    if (field.name == number) return field.value;
  }
  return {};
}

}  // namespace streamhub
