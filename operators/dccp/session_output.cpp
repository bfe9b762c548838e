// What a session sends, in which order, and whom a slow reader holds up.

#include "client/protocol/codec.hpp"
#include "operators/dccp/session.hpp"

namespace streamhub::operators {

std::string Session::take_output(Time now) {
  if (phase_ >= Phase::lingering) return {};
  release_due();
  Result<std::string> chunk = outlet_.take();
  if (!chunk) drop_reader_unless(chunk.error());
  intake_.encode_acknowledgements(urgent_);

  std::string output = std::exchange(urgent_, {});
  if (chunk) output = output.empty() ? std::move(*chunk) : output + *chunk;
  if (phase_ == Phase::ending && outlet_.size() == 0) {
    if (failure_ && !std::exchange(failure_sent_, true)) protocol::encode(output, *failure_);
    if (output.empty()) phase_ = Phase::lingering;
  }
  if (!output.empty() || phase_ == Phase::lingering) last_output_ = now;
  if (outlet_.size() <= context_.options.subscriber_memory) block_timed_out_ = false;
  return output;
}

void Session::report_gap(const std::string& reason) {
  std::string frame;
  protocol::encode(frame, protocol::Gap{reason});
  send_in_order(frame);
}

void Session::send_in_order(std::string_view frames) {
  if (phase_ == Phase::open) drop_reader_unless(outlet_.append(frames));
}

void Session::send_first(std::string_view frames) {
  if (phase_ == Phase::open) urgent_ += frames;
}

void Session::send_replies() {
  while (std::optional<Roster::Reply> reply = roster().take_reply()) {
    reply->message.last_number = outlet_.tally().notifications - outlet_.tally().passed_over();
    send_reply(*reply);
  }
}

void Session::send_reply(const Roster::Reply& reply) {
  if (phase_ != Phase::open) return;
  context_.counters.changes_refused += reply.message.refusals.size();
  std::string frame;
  protocol::encode(frame, reply.message);
  // Nothing may arrive for a subscription after the reply that ends it, so that reply waits its turn.
  if (reply.unsubscribes) {
    send_in_order(frame);
  } else {
    send_first(frame);
  }
}

void Session::send_servers() {
  if (phase_ == Phase::open && !context_.servers.addresses.empty()) protocol::encode(urgent_, context_.servers);
}

void Session::drop_reader_unless(const Result<>& queued) {
  if (queued) return;
  ++context_.counters.slow_disconnects;
  fail({queued.error().at("the subscriber reads too slowly")});
}

void Session::stop_blocking() {
  if (hello_.on_slow == SlowPolicy::block) hello_.on_slow = SlowPolicy::spill;
}

bool Session::blocks() const {
  return hello_.on_slow == SlowPolicy::block && phase_ == Phase::open && !block_timed_out_ &&
         outlet_.size() > context_.options.subscriber_memory;
}

void Session::hold(std::shared_ptr<Hold> hold, Time now) {
  if (holds_.empty()) holding_since_ = now;
  ++hold->holders;
  holds_.push_back(std::move(hold));
}

std::vector<std::shared_ptr<Hold>> Session::take_released() {
  return blocks() ? std::vector<std::shared_ptr<Hold>>() : std::exchange(holds_, {});
}

}  // namespace streamhub::operators
