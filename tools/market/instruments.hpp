#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace streamhub::tools {

/// An invented security.
struct Instrument {
  std::string isin;  ///< Has a right check digit, under a country code that no country has.
  std::string mnemonic;
  std::string description;
  std::string type;
  std::uint64_t id = 0;
  double opening_price = 0;
  int decimals = 2;       ///< Of its prices.
  double volatility = 0;  ///< The usual distance from the opening price, as a fraction of it.
  double activity = 0;    ///< Its share of the market's trades.
  double trade_size = 0;  ///< The mean number of shares in a trade.
};

/// The busiest come first. Activity follows a Zipf-Mandelbrot law: as in Frankfurt, the top thirty have about half of
/// the trades, and the last trade only a few times a day.
std::vector<Instrument> invent_instruments(std::size_t count, std::uint64_t seed);

}  // namespace streamhub::tools
