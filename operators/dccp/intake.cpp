#include "operators/dccp/intake.hpp"

#include <algorithm>

#include "client/protocol/codec.hpp"

namespace streamhub::operators {
namespace {

constexpr std::size_t most_batch_bytes = 256 * kibibyte;

}  // namespace

Result<> Intake::push(protocol::Publish frame) {
  LaneState& lane = lanes_[frame.lane];
  if (lane.next_sequence != 0 && frame.first_sequence != lane.next_sequence) {
    return bad_input("lane {} goes on at publication {}, not at {}", static_cast<std::uint32_t>(frame.lane),
                     lane.next_sequence, frame.first_sequence);
  }
  lane.next_sequence = frame.last_sequence() + 1;
  unacknowledged_ += frame.cost();
  counters_.publisher_memory_bytes += frame.cost();
  waiting_.push_back(std::make_shared<protocol::Publish>(std::move(frame)));
  return {};
}

Result<> Intake::cut(Publications& batch) {
  const protocol::Publish& frame = *waiting_.front();
  batch.lane = frame.lane;
  batch.first_sequence = frame.first_sequence + events_cut_;
  batch.storage = {waiting_.front(), &frame.events};

  const std::size_t end = std::min(frame.sizes.size(), events_cut_ + batch_events_);
  for (; events_cut_ < end && batch.events.size_bytes() < most_batch_bytes; bytes_cut_ += frame.sizes[events_cut_++]) {
    const std::string_view event(frame.events.data() + bytes_cut_, frame.sizes[events_cut_]);
    if (const auto added = batch.add(event, options_.limits); !added) {
      return added.error().at(fmt::format("publication {} of lane {}", frame.first_sequence + events_cut_,
                                          static_cast<std::uint32_t>(frame.lane)));
    }
    if (batch.events.size() == 1) batch.events.reserve(end - events_cut_);
  }
  counters_.publications += batch.events.size();

  // A frame's share of the window comes back with its last batch.
  const bool finished = events_cut_ == frame.sizes.size();
  lanes_[frame.lane].sent.push_back(
      {batch.ticket.number, frame.first_sequence + events_cut_ - 1, batch.events.size(), finished ? frame.cost() : 0});
  if (finished) {
    counters_.publisher_memory_bytes -= frame.cost();
    events_cut_ = bytes_cut_ = 0;
    waiting_.pop_front();
  }
  return {};
}

void Intake::on_acknowledgement(Lane lane_number, const Acknowledgement& acknowledgement) {
  LaneState& lane = lanes_.at(lane_number);
  Sent& batch = *std::ranges::lower_bound(lane.sent, acknowledgement.ticket, {}, &Sent::ticket);
  batch.acknowledged = true;
  batch_events_ = filter::next_batch_size(batch.events, acknowledgement.matches);

  for (; !lane.sent.empty() && lane.sent.front().acknowledged; lane.sent.pop_front()) {
    lane.to_report = lane.sent.front().last_sequence;
    unacknowledged_ -= lane.sent.front().cost;
  }
}

void Intake::encode_acknowledgements(std::string& out) {
  for (auto& [number, lane] : lanes_) {
    if (lane.to_report != 0) protocol::encode(out, protocol::Acknowledge{number, std::exchange(lane.to_report, 0)});
  }
}

void Intake::drop_waiting() {
  for (const auto& frame : waiting_) {
    unacknowledged_ -= frame->cost();
    counters_.publisher_memory_bytes -= frame->cost();
  }
  waiting_.clear();
}

bool Intake::is_full() const {
  // A client that keeps to its window is always read, so its other requests never wait behind its publications.
  return unacknowledged_ > options_.publisher_window + options_.limits.event_size + protocol::frame_overhead ||
         (has_waiting() && counters_.publisher_memory_bytes > options_.total_publisher_memory);
}

}  // namespace streamhub::operators
