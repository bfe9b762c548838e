#include "tools/market/market_day.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include <fmt/core.h>

#include "tools/traces/xetra.hpp"

namespace streamhub::tools {
namespace {

using std::chrono::minutes;

constexpr std::string_view date = "2030-06-14";

struct CurvePoint {
  double minute;  ///< Since the open.
  double weight;
};

constexpr std::array<CurvePoint, 13> volume_curve = {{{0, 15},
                                                      {6, 30},
                                                      {15, 12},
                                                      {75, 7},
                                                      {165, 7.5},
                                                      {195, 5.2},
                                                      {285, 4.4},
                                                      {345, 6.5},
                                                      {389, 6},
                                                      {390, 11},  // New York opens
                                                      {410, 8.7},
                                                      {490, 10},
                                                      {510, 18}}};

/// How busy a minute of continuous trading is, compared with the others.
double weight_of(minutes minute) {
  const auto since_open = static_cast<double>((minute - MarketDay::open).count());
  const auto* after = std::ranges::upper_bound(volume_curve, since_open, {}, &CurvePoint::minute);
  const auto* before = std::prev(after);
  return std::lerp(before->weight, after->weight, (since_open - before->minute) / (after->minute - before->minute));
}

/// A factor with a mean of 1.
double scatter(Random& random, double spread) { return std::exp((spread * random.normal()) - (spread * spread / 2)); }

}  // namespace

MarketDay::MarketDay(std::span<const Instrument> instruments, std::uint64_t trades, std::uint64_t seed)
    : instruments_(instruments), random_(seed), deviations_(instruments.size()), text_(xetra::header) {
  text_ += '\n';
  double all_weight = 0;
  for (minutes minute = open; minute < closing_auction; ++minute) all_weight += weight_of(minute);
  trades_per_weight_ = static_cast<double>(trades) / all_weight;
}

Result<std::size_t> MarketDay::read(std::span<char> into) {
  while (text_read_ == text_.size() && minute_ <= closing_auction) {
    text_.clear();
    text_read_ = 0;
    write_minute();
    ++minute_;
  }
  const std::size_t count = text_.copy(into.data(), into.size(), text_read_);
  text_read_ += count;
  return count;
}

void MarketDay::write_minute() {
  if (minute_ == closing_auction) {
    // Each liquid instrument has one large trade.
    for (std::size_t index = 0; index <= instruments_.size() / 4 && index < instruments_.size(); ++index) {
      write_bar(index, 1, 8);
    }
    return;
  }
  const double market_trades = trades_per_weight_ * weight_of(minute_) * scatter(random_, 0.15);
  for (std::size_t index = 0; index < instruments_.size(); ++index) {
    const double expected = market_trades * instruments_[index].activity * scatter(random_, 0.7);
    if (const auto trades = static_cast<std::uint64_t>(expected + random_.fraction()); trades > 0) {
      write_bar(index, trades, 1);
    } else {
      walk(index, 1);
    }
  }
}

void MarketDay::write_bar(std::size_t index, std::uint64_t trades, double size_factor) {
  const Instrument& instrument = instruments_[index];
  const double step = 1 / static_cast<double>(trades);
  const double start = walk(index, step);
  double end = start;
  double low = start;
  double high = start;
  for (std::uint64_t trade = 1; trade < trades; ++trade) {
    end = walk(index, step);
    low = std::min(low, end);
    high = std::max(high, end);
  }
  const double size = std::max(1.0, instrument.trade_size * size_factor * scatter(random_, 0.4));

  const auto out = std::back_inserter(text_);
  fmt::format_to(out, R"("{}","{}","{}","{}","EUR",{},{},{:02}:{:02})", instrument.isin, instrument.mnemonic,
                 instrument.description, instrument.type, instrument.id, date, minute_.count() / 60,
                 minute_.count() % 60);
  for (const double price : {start, high, low, end}) fmt::format_to(out, ",{:.{}f}", price, instrument.decimals);
  fmt::format_to(out, ",{},{}\n", std::llround(size * static_cast<double>(trades)), trades);
}

double MarketDay::walk(std::size_t index, double duration_minutes) {
  // An Ornstein-Uhlenbeck process, whose deviation settles at a variance of 1.
  constexpr double memory_minutes = 240;
  const double pull = duration_minutes / memory_minutes;
  double& deviation = deviations_[index];
  deviation += (std::sqrt(2 * pull) * random_.normal()) - (pull * deviation);
  return instruments_[index].opening_price * (1 + (instruments_[index].volatility * deviation));
}

}  // namespace streamhub::tools
