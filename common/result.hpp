#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "common/check.hpp"

namespace streamhub {

/// Why something was not done, in words for a person.
struct Error {
  enum class Kind : std::uint8_t {
    bad_input,  ///< The same request will always be refused.
    failure,    ///< The request was fine; a peer, the network or the machine was not.
  };

  Kind kind = Kind::failure;
  std::string message;

  /// The same error with its place in front: "alerts.jsonl:3: …".
  [[nodiscard]] Error at(std::string_view place) const { return {kind, fmt::format("{}: {}", place, message)}; }
};

template <typename... Args>
[[nodiscard]] Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
[[nodiscard]] Error failure(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::failure, fmt::format(format, std::forward<Args>(args)...)};
}

/// A value or an Error. Reaching for the side that is not there aborts, with the error's message.
template <typename T = void>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  [[nodiscard]] bool ok() const { return state_.index() == 0; }
  explicit operator bool() const { return ok(); }

  [[nodiscard]] T& value() & { return value_of(*this); }
  [[nodiscard]] const T& value() const& { return value_of(*this); }
  [[nodiscard]] T value() && { return std::move(value_of(*this)); }
  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value_of(*this)); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  [[nodiscard]] const Error& error() const {
    if (ok()) abort_with("a successful result has no error");
    return *std::get_if<1>(&state_);
  }

 private:
  static auto& value_of(auto& self) {
    if (!self.ok()) abort_with(self.error().message);
    return *std::get_if<0>(&self.state_);
  }

  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  [[nodiscard]] bool ok() const { return !error_.has_value(); }
  explicit operator bool() const { return ok(); }

  void value() const {
    if (error_) abort_with(error_->message);
  }

  [[nodiscard]] const Error& error() const {
    if (!error_) abort_with("a successful result has no error");
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

}  // namespace streamhub

/// Returns the error of a failed Result from the enclosing function.
#define STREAMHUB_TRY(...)                                                    \
  do {                                                                        \
    if (auto attempted = (__VA_ARGS__); !attempted) return attempted.error(); \
  } while (false)
