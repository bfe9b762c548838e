#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>

namespace streamhub {

template <typename Item>
class Items;
struct Member;

/// A JSON value. It owns nothing: texts, arrays and objects point into the event or filter that they came from.
class Value {
 public:
  /// `large_integer` is 2^63 and above. An absent attribute is `null`.
  enum class Kind : std::uint8_t { null, boolean, integer, large_integer, real, text, array, object };

  constexpr Value() = default;
  constexpr Value(double real) : real_(real), kind_(Kind::real) {}
  constexpr Value(std::string_view text) : Value(Kind::text, text) {}
  constexpr Value(const char* text) : Value(Kind::text, text) {}
  Value(const std::string& text) : Value(Kind::text, text) {}

  template <std::integral Integer>
  constexpr Value(Integer integer) : integer_(static_cast<std::int64_t>(integer)), kind_(Kind::integer) {
    if constexpr (std::same_as<Integer, bool>) {
      kind_ = Kind::boolean;
    } else if constexpr (std::unsigned_integral<Integer>) {
      if (integer_ < 0) kind_ = Kind::large_integer;
    }
  }

  /// A text, or an array or object whose encoded contents have been validated.
  constexpr Value(Kind kind, std::string_view bytes)
      : data_(bytes.data()), size_(static_cast<std::uint32_t>(bytes.size())), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
  [[nodiscard]] bool is_boolean() const { return kind_ == Kind::boolean; }
  [[nodiscard]] bool is_integer() const { return kind_ == Kind::integer; }
  [[nodiscard]] bool is_number() const { return kind_ >= Kind::integer && kind_ <= Kind::real; }
  [[nodiscard]] bool is_text() const { return kind_ == Kind::text; }
  [[nodiscard]] bool is_array() const { return kind_ == Kind::array; }
  [[nodiscard]] bool is_object() const { return kind_ == Kind::object; }

  /// Each accessor gives false, zero or nothing when the value is of another kind.
  [[nodiscard]] bool boolean() const { return is_boolean() && integer_ != 0; }
  [[nodiscard]] std::int64_t integer() const { return is_integer() ? integer_ : 0; }
  [[nodiscard]] std::uint64_t large_integer() const {
    return kind_ == Kind::large_integer ? static_cast<std::uint64_t>(integer_) : 0;
  }
  [[nodiscard]] std::string_view text() const { return contents(Kind::text); }
  [[nodiscard]] Items<Value> elements() const;
  [[nodiscard]] Items<Member> members() const;

  /// Any kind of number, rounded to the nearest double.
  [[nodiscard]] double number() const {
    if (kind_ == Kind::real) return real_;
    return is_integer() ? static_cast<double>(integer_) : static_cast<double>(large_integer());
  }

  /// The member of an object, or null. Of members that share a name, the last counts.
  Value operator[](std::string_view name) const;

  /// The encoded contents of a text, array or object of that kind.
  [[nodiscard]] std::string_view contents(Kind kind) const {
    return kind_ == kind ? std::string_view(data_, size_) : std::string_view();
  }

 private:
  union {
    std::int64_t integer_ = 0;
    double real_;
    const char* data_;
  };
  std::uint32_t size_ = 0;
  Kind kind_ = Kind::null;
};

struct Member {
  std::string_view name;
  Value value;
};

/// Orders numbers by exact value, texts by code point, and false before true. All other pairs are unordered.
std::partial_ordering compare(const Value& left, const Value& right);

/// The elements of an array or the members of an object, decoded as they are visited.
template <typename Item>
class Items {
 public:
  class Iterator {
   public:
    explicit Iterator(std::string_view encoded) : rest_(encoded) { ++*this; }
    const Item& operator*() const { return item_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return done_; }

   private:
    std::string_view rest_;
    Item item_;
    bool done_ = false;
  };

  explicit Items(std::string_view encoded) : encoded_(encoded) {}
  [[nodiscard]] Iterator begin() const { return Iterator(encoded_); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  std::string_view encoded_;
};

inline Items<Value> Value::elements() const { return Items<Value>(contents(Kind::array)); }
inline Items<Member> Value::members() const { return Items<Member>(contents(Kind::object)); }

}  // namespace streamhub
