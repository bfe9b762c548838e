#include "libfilter/stateful/window.hpp"

#include <algorithm>
#include <utility>

namespace streamhub::filter {

void Window::push(double number) {
  sum_.add(number);
  if (ring_.size() == size_) {
    sum_.add(-std::exchange(ring_[oldest_], number));
    if (++oldest_ == size_) oldest_ = 0;
    return;
  }
  // Left to itself, the vector would grow past the size that the limits have allowed for.
  if (ring_.size() == ring_.capacity()) ring_.reserve(std::min(size_, (2 * ring_.size()) + 1));
  ring_.push_back(number);
}

std::vector<double> Window::numbers() const {
  std::vector<double> in_order(ring_.size());
  std::ranges::rotate_copy(ring_, ring_.begin() + static_cast<std::ptrdiff_t>(oldest_), in_order.begin());
  return in_order;
}

}  // namespace streamhub::filter
