#include "libcluster/balance.hpp"

#include <algorithm>
#include <numeric>

namespace streamhub::cluster {

Balance::Balance(std::vector<std::uint64_t> sizes)
    : sizes_(std::move(sizes)), total_(std::reduce(sizes_.begin(), sizes_.end())) {}

bool Balance::has_room(std::uint16_t partition) const {
  const std::uint64_t mean = total_ / sizes_.size();
  return sizes_[partition] < mean + (mean / 10) + slack;
}

std::uint16_t Balance::emptiest() const {
  return static_cast<std::uint16_t>(std::ranges::min_element(sizes_) - sizes_.begin());
}

void Balance::add(std::uint16_t partition) {
  ++sizes_[partition];
  ++total_;
}

void Balance::remove(std::uint16_t partition) {
  if (sizes_[partition] == 0) return;  // a removal may be repeated
  --sizes_[partition];
  --total_;
}

}  // namespace streamhub::cluster
