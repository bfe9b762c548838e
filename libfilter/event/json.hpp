#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/result.hpp"
#include "libfilter/event/event.hpp"
#include "libfilter/limits.hpp"

namespace streamhub {

/// Turns JSON objects into events, reusing its memory. One thread at a time.
class JsonParser {
 public:
  explicit JsonParser(const Limits& limits = {});
  JsonParser(JsonParser&&) noexcept;
  JsonParser& operator=(JsonParser&&) noexcept;
  ~JsonParser();

  void set_limits(const Limits& limits);

  /// The view is valid until the next call.
  Result<EventView> parse(std::string_view json);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Appends compact JSON. Integers keep every digit; doubles take the shortest form that reads back the same.
void append_json(std::string& out, const Value& value);

}  // namespace streamhub
