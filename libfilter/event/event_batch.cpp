#include "libfilter/event/event_batch.hpp"

#include <algorithm>
#include <ranges>

#include "libfilter/event/encoding.hpp"

namespace streamhub {
namespace {

/// The fields of a wider event are sorted by name, so that finding one does not mean visiting all.
constexpr std::size_t widest_unsorted = 64;

}  // namespace

Result<> EventBatch::add(std::string_view bytes, const Limits& limits) {
  const auto members = encoding::open(bytes, limits);
  if (!members) return members.error();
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
      const auto [known, is_new] = numbers_.try_emplace(member.name, static_cast<std::uint32_t>(names_.size()));
      if (is_new) names_.push_back(member.name);
      expected = known->second;
    }
    fields_.push_back({member.value, expected++});
  }
  return {};
}

void EventBatch::reserve(std::size_t events) {
  if (!events_.empty()) fields_.reserve(std::min(fields_.size() / events_.size(), widest_unsorted) * events);
  events_.reserve(events);
  starts_.reserve(events + 1);
}

Value EventBatch::find(std::size_t index, std::string_view name) const {
  const auto known = numbers_.find(name);
  if (known == numbers_.end()) return {};
  auto candidates = fields(index);
  if (candidates.size() > widest_unsorted) {
    const auto run = std::ranges::equal_range(candidates, known->second, {}, &Field::name);
    candidates = {run.begin(), run.end()};
  }
  for (const Field& field : std::views::reverse(candidates)) {
    if (field.name == known->second) return field.value;
  }
  return {};
}

}  // namespace streamhub
