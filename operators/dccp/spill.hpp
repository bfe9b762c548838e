#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/result.hpp"

namespace streamhub::operators {

/// A queue of bytes outside memory. It is scratch space, and is gone once destroyed.
class Spill {
 public:
  Spill() = default;
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  virtual ~Spill() = default;

  virtual Result<> push(std::string_view bytes) = 0;
  virtual Result<std::string> pop(std::size_t size) = 0;
};

using SpillFactory = std::function<Result<std::unique_ptr<Spill>>()>;

}  // namespace streamhub::operators
