#include "libfilter/stateful/exact_sum.hpp"

#include <bit>
#include <cmath>

namespace streamhub::filter {
namespace {

__extension__ using Wide = __int128;

constexpr unsigned limb_bits = 64;
constexpr unsigned fraction_bits = 52;
constexpr std::uint64_t implicit_one = std::uint64_t{1} << fraction_bits;
constexpr int smallest_exponent = -1074;

}  // namespace

void ExactSum::add(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const std::uint64_t exponent = bits >> fraction_bits;
  const bool subnormal = exponent == 0;
  const std::uint64_t significand = subnormal ? bits : implicit_one + (bits % implicit_one);
  const std::uint64_t position = subnormal ? 0 : exponent - 1;

  Wide carry = Wide{significand} << (position % limb_bits);
  if (value < 0) carry = -carry;
  for (std::size_t limb = position / limb_bits; carry != 0 && limb < limbs_.size(); ++limb) {
    carry += limbs_[limb];
    limbs_[limb] = static_cast<std::uint64_t>(carry);
    carry >>= limb_bits;
  }
}

double ExactSum::divided_by(std::size_t count) const {
  const bool negative = static_cast<std::int64_t>(limbs_.back()) < 0;
  const std::uint64_t only_sign = negative ? UINT64_MAX : 0;
  std::size_t top = limbs_.size() - 1;
  while (top > 1 && limbs_[top] == only_sign) --top;

  // The two leading limbs give at least 64 bits, which a long double keeps through the division.
  constexpr long double base = 0x1p64L;
  const long double high = static_cast<long double>(limbs_[top]) - (negative ? base : 0);
  const long double leading = (high * base) + static_cast<long double>(limbs_[top - 1]);
  const int scale = static_cast<int>((top - 1) * limb_bits) + smallest_exponent;
  return static_cast<double>(std::ldexp(leading / static_cast<long double>(count), scale));
}

}  // namespace streamhub::filter
