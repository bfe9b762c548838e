// The layout of Deutsche Börse's public data set: one row for each instrument and minute in which it was traded.

#pragma once

#include <array>
#include <string_view>

namespace streamhub::tools::xetra {

constexpr std::string_view header =
    "ISIN,Mnemonic,SecurityDesc,SecurityType,Currency,SecurityID,Date,Time,"
    "StartPrice,MaxPrice,MinPrice,EndPrice,TradedVolume,NumberOfTrades";

/// Tickers such as 8530 are text, even in a file that has no others.
constexpr std::string_view ticker = "Mnemonic";

constexpr std::string_view date = "Date";
constexpr std::string_view time = "Time";
constexpr std::string_view start_price = "StartPrice";
constexpr std::string_view max_price = "MaxPrice";
constexpr std::string_view min_price = "MinPrice";
constexpr std::string_view end_price = "EndPrice";
constexpr std::string_view traded_volume = "TradedVolume";
constexpr std::string_view number_of_trades = "NumberOfTrades";

/// The attributes that sum up the minute. All others identify the instrument or the day.
inline constexpr std::array summary = {time,      start_price,   max_price,       min_price,
                                       end_price, traded_volume, number_of_trades};

}  // namespace streamhub::tools::xetra
