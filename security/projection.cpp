#include "security/projection.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "libfilter/event/encoding.hpp"
#include "security/provenance.hpp"

namespace streamhub::security {
namespace {

/// Most names differ in length, and so are told apart without being read.
constexpr auto is_shorter = [](std::string_view left, std::string_view right) {
  return left.size() != right.size() ? left.size() < right.size() : left < right;
};

}  // namespace

Result<> check_part_attribute(std::string_view attribute) {
  if (attribute == added_attribute)
    return bad_input("{} is for added parts, which have labels of their own", attribute);
  const auto is_special = [](char letter) { return letter == '.' || letter == ',' || letter == '*'; };
  const bool is_bare = !attribute.empty() && std::ranges::none_of(attribute, is_special) && attribute.front() != '"' &&
                       attribute.front() != ' ' && attribute.back() != ' ';
  if (is_bare) return {};
  return bad_input(
      "a part takes whole top-level attributes, each by its bare name, without dots, commas or patterns; not {}",
      excerpt(attribute));
}

Projection::Projection(const EventBatch& events, NameSet hidden)
    : events_(events), hidden_(std::move(hidden)), shown_(events.size()) {
  std::ranges::copy_if(events.names(), std::back_inserter(present_), [&](auto name) { return hidden_.contains(name); });
  std::ranges::sort(present_, is_shorter);
  for (std::size_t event = 0; event < events.size() && !may_leave_nothing_; ++event) {
    const std::span<const EventBatch::Field> fields = events.fields(event);
    may_leave_nothing_ =
        std::ranges::all_of(fields, [&](const auto& field) { return hides(events.names()[field.name]); });
  }
}

bool Projection::hides(std::string_view name) const {
  return present_.size() == 1 ? present_.front() == name : std::ranges::binary_search(present_, name, is_shorter);
}

std::string_view Projection::project(std::size_t event) {
  if (bytes_.empty()) bytes_.reserve(events_.size_bytes());  // so that it never moves
  const EventView whole = events_.event(event);
  const std::size_t start = bytes_.size();
  std::string_view rest = whole.attributes().contents(Value::Kind::object);
  const char* kept_from = whole.bytes().data();
  bool is_left = !whole.payload().empty();
  for (Member member; !rest.empty();) {
    const char* const first = rest.data();
    encoding::read(rest, member);
    if (hides(member.name)) {
      bytes_.append(std::exchange(kept_from, rest.data()), first);
    } else {
      is_left = true;
    }
  }
  bytes_.append(kept_from, whole.bytes().end());
  if (!is_left) bytes_.resize(start);
  return std::string_view(bytes_).substr(start);
}

std::size_t Projection::decode(std::size_t event) {
  positions_.resize(events_.size(), SIZE_MAX);
  if (positions_[event] == SIZE_MAX) {
    positions_[event] = decoded_.size();
    decoded_.add(of(event), Limits::widest()).value();
  }
  return positions_[event];
}

}  // namespace streamhub::security
