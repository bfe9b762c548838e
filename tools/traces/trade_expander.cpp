#include "tools/traces/trade_expander.hpp"

#include "common/text.hpp"
#include "tools/traces/xetra.hpp"

namespace streamhub::tools {

Result<std::optional<EventView>> TradeExpander::next() {
  while (turns_.empty()) {
    if (!ending_) {
      load_minute();
    } else if (*ending_) {
      return {std::nullopt};
    } else {
      return ending_->error();
    }
  }
  latest_ = turns_.top().second;
  turns_.pop();
  Bar& bar = minute_[latest_].bar;
  bar.take_trade(tick_);
  if (bar.has_trade()) turns_.emplace(bar.next_offset(), latest_);
  return {tick_.view()};
}

void TradeExpander::load_minute() {
  constexpr std::size_t most_bytes = 256 * mebibyte;
  const auto same_minute = [](const PlacedBar& left, const PlacedBar& right) {
    return left.bar.minute() == right.bar.minute() && left.date == right.date;
  };

  minute_.clear();
  if (!upcoming_) read_bar();
  for (std::size_t bytes = 0; upcoming_ && (minute_.empty() || same_minute(*upcoming_, minute_.front())); read_bar()) {
    bytes += upcoming_->bytes;
    if (bytes > most_bytes) {
      ending_ = bad_input("{}: the bars of this minute take more than {}", upcoming_->place, format_bytes(most_bytes));
      return;
    }
    if (upcoming_->bar.has_trade()) turns_.emplace(upcoming_->bar.next_offset(), minute_.size());
    minute_.push_back(std::move(*upcoming_));
  }
}

void TradeExpander::read_bar() {
  upcoming_.reset();
  const auto read = source_.next();
  const std::optional<EventView> event = read ? *read : std::nullopt;
  if (!event) {
    ending_ = read ? Result<>() : read.error();
  } else if (auto bar = Bar::parse(*event)) {
    upcoming_ = PlacedBar{std::move(*bar), std::string((*event)[xetra::date].text()), source_.place(),
                          sizeof(PlacedBar) + event->bytes().size()};
  } else {
    ending_ = bar.error().at(source_.place());
  }
}

}  // namespace streamhub::tools
