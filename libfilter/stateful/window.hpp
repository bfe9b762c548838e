#pragma once

#include <cstddef>
#include <vector>

#include "libfilter/event/value.hpp"
#include "libfilter/stateful/exact_sum.hpp"

namespace streamhub::filter {

/// The latest numbers of a series. It takes memory as it fills.
class Window {
 public:
  explicit Window(std::size_t size) : size_(size) {}

  /// The number is finite. Once the window is full, it pushes the oldest out.
  void push(double number);

  /// Unknown until the window is full.
  [[nodiscard]] Value average() const { return ring_.size() < size_ ? Value() : Value(sum_.divided_by(size_)); }

  /// Oldest first, so that pushing them into a new window copies this one.
  [[nodiscard]] std::vector<double> numbers() const;

 private:
  std::size_t size_;
  std::vector<double> ring_;
  std::size_t oldest_ = 0;
  ExactSum sum_;
};

}  // namespace streamhub::filter
