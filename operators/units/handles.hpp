#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "libfilter/matches.hpp"
#include "operators/units/draft.hpp"
#include "security/sandbox/sandbox.hpp"

namespace streamhub::operators::units {

/// Never used twice in a slice.
enum class UnitId : std::uint64_t {};

struct TagHandle {
  static constexpr std::string_view what = "a tag";
  std::string name;
};

struct Received {
  static constexpr std::string_view what = "an event that it has received";
  MessagePtr message;
  Draft additions;
  std::uint64_t bytes = 0;  ///< What it is charged for, without those.
  bool is_released = false;
};

struct Making {
  static constexpr std::string_view what = "an event that it is making";
  Draft draft;
};

struct Subscribed {
  static constexpr std::string_view what = "a subscription";
  filter::SubscriptionId id{};
};

/// The J-Kernel's: it names a method that its owner has offered, and is good while the owner has that offer.
struct Capability {
  static constexpr std::string_view what = "a capability";
  UnitId owner{};
  std::uint64_t offer = 0;
};

struct Child {
  static constexpr std::string_view what = "a child";
  UnitId id{};
  std::uint32_t descendants = 0;
  NameSet secrecy;  ///< With which it began.
};

using Object = std::variant<std::monostate, TagHandle, Received, Making, Subscribed, Capability, Child>;

/// What a unit can name. The numbers are its own, so it can neither forge one nor learn anything from one.
struct Handles {
  /// One is the present event, which is not in the table.
  static constexpr std::int32_t first = unit::abi::present_event + 1;

  struct Slot {
    Object object;
    std::uint64_t bytes = 0;
  };

  std::int32_t add(Object object) {
    if (free.empty()) {
      free.push_back(static_cast<std::int32_t>(slots.size()) + first);
      slots.emplace_back();
    }
    const std::int32_t number = free.back();
    free.pop_back();
    slots[number - first].object = std::move(object);
    return number;
  }

  Object take(std::int32_t number) {
    charge(number, 0);
    free.push_back(number);
    return std::exchange(slots[number - first].object, {});
  }

  /// What it holds now counts for this much.
  void charge(std::int32_t number, std::size_t its_bytes) {
    bytes += its_bytes - std::exchange(slots[number - first].bytes, its_bytes);
  }

  /// Null if it is not open.
  Object* find(std::int32_t number) {
    if (number < first || static_cast<std::size_t>(number - first) >= slots.size()) return nullptr;
    Object& object = slots[number - first].object;
    return object.index() == 0 ? nullptr : &object;
  }

  /// Ends the unit unless it is one of that kind.
  template <typename Kind>
  Kind& at(std::int32_t number) {
    if (Kind* const object = std::get_if<Kind>(find(number))) return *object;
    throw security::Fault{fmt::format("{} is not the handle of {}", number, Kind::what)};
  }

  [[nodiscard]] std::size_t size() const { return slots.size() - free.size(); }

  std::vector<Slot> slots;
  std::vector<std::int32_t> free;
  std::uint64_t bytes = 0;
};

}  // namespace streamhub::operators::units
