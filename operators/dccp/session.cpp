#include "operators/dccp/session.hpp"

#include <algorithm>

#include "client/protocol/channel_name.hpp"
#include "client/protocol/codec.hpp"
#include "common/overloaded.hpp"

namespace streamhub::operators {
namespace {

/// A stranger gets little memory until it has said Hello.
constexpr std::size_t largest_hello = 16 * kibibyte;

/// Requests are not read while this much of their replies is unread.
constexpr std::size_t most_urgent_bytes = 256 * kibibyte;

constexpr std::uint64_t connections_per_heartbeat = 1000;
constexpr Duration longest_heartbeat = std::chrono::hours(24);

constexpr Duration linger_time = std::chrono::seconds(2);

}  // namespace

Session::Session(ConnectionId id, const SessionContext& context, Time now)
    : id_(id),
      context_(context),
      intake_(context.options, context.counters),
      roster_(*this, context.table, context.topology.slices().m_replicas),
      backlog_(context.options, context.counters, context.make_spill),
      last_output_(now) {}

void Session::receive(std::string_view bytes, Time now) {
  const auto handle_next = [&]() -> Result<bool> {
    const bool greeted = phase_ == Phase::open;
    const auto frame = frames_.next(bytes, greeted ? context_.options.frame_size : largest_hello);
    if (!frame)
      return bad_input("{} {}", frame.error().message,
                       greeted ? "(limits.frame_size)" : "for a Hello: is this a StreamHub client?");
    if (!*frame) return false;
    auto message = protocol::decode_client_message(**frame);
    if (!message) return message.error();
    STREAMHUB_TRY(handle(std::move(*message), now));
    return true;
  };
  while (phase_ <= Phase::open) {
    const Result<bool> more = handle_next();
    if (!more) {
      ++context_.counters.protocol_errors;
      fail({more.error()});
    } else if (!*more) {
      break;
    }
  }
  count_unfinished_frame();
}

/// Waiting for room could deadlock, since every holder of memory may be waiting too. So a connection is turned away,
/// though never for a frame of ordinary size, nor for one that is over the limit by itself.
void Session::count_unfinished_frame() {
  DccpCounters& counters = context_.counters;
  const std::size_t others = counters.frame_memory_bytes - frame_bytes_;
  if (phase_ <= Phase::open && frames_.held() > protocol::frame_overhead && others > 0 &&
      others + frames_.held() > context_.options.total_frame_memory) {
    ++counters.connections_refused;
    fail({streamhub::failure("too many large frames are arriving at once (limits.total_frame_memory)"), true});
  }
  if (phase_ > Phase::open) frames_ = {};
  frame_bytes_ = frames_.held();
  counters.frame_memory_bytes = others + frame_bytes_;
}

Result<> Session::handle(protocol::ClientMessage message, Time now) {
  if (std::holds_alternative<protocol::Hello>(message) != (phase_ == Phase::greeting)) {
    return bad_input("Hello must be the first frame, and only the first");
  }
  Result<> outcome;
  const Overloaded cases{
      [&](protocol::Hello& hello) { outcome = greet(std::move(hello), now); },
      [&](protocol::Publish& publish) { outcome = intake_.push(std::move(publish)); },
      [&](protocol::Changes& changes) { roster_.push(std::move(changes)); },
      [&](protocol::StatusRequest& request) { request_ = std::move(request); },
      [&](const protocol::Goodbye&) { say_goodbye(); },
  };
  std::visit(cases, message);
  return outcome;
}

Result<> Session::greet(protocol::Hello hello, Time now) {
  if (hello.oldest_version > protocol::version || hello.newest_version < protocol::version) {
    return streamhub::failure("the client speaks versions {} to {} of the protocol, and this server version {}",
                              hello.oldest_version, hello.newest_version, protocol::version);
  }
  if (hello.session == SessionId()) return bad_input("Hello has no session id");
  STREAMHUB_TRY(protocol::check_channel_name(hello.channel));
  STREAMHUB_TRY(context_.repeats.admit_resend(hello.resend_age, now));
  hello_ = std::move(hello);
  phase_ = Phase::open;
  const DccpOptions& options = context_.options;
  protocol::encode(urgent_, protocol::Welcome{protocol::version, context_.topology.lanes(), options.publisher_window,
                                              promise_heartbeat(), options.limits, options.frame_size});
  send_servers();
  return {};
}

/// The more connections, the longer the interval, so that heartbeats cost an idle server next to nothing.
std::chrono::milliseconds Session::promise_heartbeat() {
  const auto stretch = static_cast<Duration::rep>(1 + (context_.counters.connections / connections_per_heartbeat));
  heartbeat_ =
      std::chrono::ceil<std::chrono::milliseconds>(std::min(context_.options.heartbeat * stretch, longest_heartbeat));
  return heartbeat_;
}

void Session::say_goodbye() {
  // After a resend, or with publications under way, a repeat may still be on its way to the marks.
  if (intake_.is_idle() && hello_.resend_age == Duration::zero()) {
    for (std::uint32_t lane = 0; lane < context_.topology.lanes(); ++lane)
      context_.repeats.forget(hello_.session, Lane{lane});
  }
  backlog_.clear();
  stop_serving(Phase::ending);
}

bool Session::wants_input() const {
  return phase_ != Phase::open || (!intake_.is_full() && !roster_.is_full() && urgent_.size() <= most_urgent_bytes);
}

std::string Session::take_output(Time now) {
  if (phase_ >= Phase::lingering) return {};
  Result<std::string> chunk = backlog_.take();
  if (!chunk) drop_reader(chunk.error());
  intake_.encode_acknowledgements(urgent_);

  std::string output = std::exchange(urgent_, {});
  if (chunk) output = output.empty() ? std::move(*chunk) : output + *chunk;
  if (phase_ == Phase::ending && backlog_.size() == 0) {
    if (failure_ && !std::exchange(failure_sent_, true)) protocol::encode(output, *failure_);
    if (output.empty()) phase_ = Phase::lingering;
  }
  if (!output.empty() || phase_ == Phase::lingering) last_output_ = now;
  if (backlog_.size() <= context_.options.subscriber_memory) block_timed_out_ = false;
  return output;
}

void Session::notify(const protocol::NotifyView& notifications) {
  if (phase_ != Phase::open) return;
  protocol::encode(backlog_.open_chunk(), notifications);
  context_.counters.notifications += notifications.events.size();
  commit();
}

void Session::send_replies() {
  while (const std::optional<Roster::Reply> reply = roster_.take_reply()) {
    if (phase_ != Phase::open) continue;
    context_.counters.changes_refused += reply->message.refusals.size();
    // Nothing may arrive for a subscription after the reply that ends it, so that reply waits its turn.
    protocol::encode(reply->unsubscribes ? backlog_.open_chunk() : urgent_, reply->message);
    commit();
  }
}

void Session::send_servers() {
  if (phase_ == Phase::open && !context_.servers.addresses.empty()) protocol::encode(urgent_, context_.servers);
}

std::optional<protocol::StatusRequest> Session::take_request() {
  if (!request_ || std::exchange(awaits_answer_, true)) return std::nullopt;
  return std::exchange(request_, std::nullopt);
}

void Session::answer(const protocol::Status& status) {
  awaits_answer_ = false;
  if (phase_ == Phase::open) protocol::encode(urgent_, status);
}

void Session::commit() {
  if (const auto committed = backlog_.commit(); !committed) drop_reader(committed.error());
}

void Session::drop_reader(const Error& cause) {
  ++context_.counters.slow_disconnects;
  fail({cause.at("the subscriber reads too slowly")});
}

bool Session::blocks() const {
  return hello_.on_slow == SlowPolicy::block && phase_ == Phase::open && !block_timed_out_ &&
         backlog_.size() > context_.options.subscriber_memory;
}

void Session::hold(std::shared_ptr<Hold> hold, Time now) {
  if (holds_.empty()) holding_since_ = now;
  ++hold->readers;
  holds_.push_back(std::move(hold));
}

std::vector<std::shared_ptr<Hold>> Session::take_released() {
  return blocks() ? std::vector<std::shared_ptr<Hold>>() : std::exchange(holds_, {});
}

bool Session::tick(Time now) {
  const DccpOptions& options = context_.options;
  const Duration quiet = now - last_output_;
  if (phase_ == Phase::greeting && quiet >= options.handshake_timeout) {
    fail({streamhub::failure("no Hello came within {:g} s (connections.handshake_timeout)",
                             to_seconds(options.handshake_timeout)),
          true});
  } else if (phase_ == Phase::lingering && quiet >= linger_time) {
    phase_ = Phase::expired;
  } else if (!holds_.empty() && std::min(quiet, now - holding_since_) >= options.block_timeout) {
    // The reader may itself be a publisher that waits for these confirmations. It spills until it has caught up.
    block_timed_out_ = true;
    ++context_.counters.block_timeouts;
  } else if (phase_ == Phase::open && quiet >= heartbeat_ - (options.heartbeat / 4) && urgent_.empty()) {
    protocol::encode(urgent_, protocol::Heartbeat{promise_heartbeat()});
  } else {
    return false;
  }
  return true;
}

void Session::finish(const protocol::Failure& failure) {
  if (phase_ > Phase::open) return;
  failure_ = failure;
  stop_serving(Phase::ending);
}

void Session::fail(const protocol::Failure& failure) {
  backlog_.clear();
  finish(failure);
}

void Session::expire() {
  if (phase_ == Phase::closed) return;
  backlog_.clear();
  stop_serving(Phase::expired);
}

void Session::close() {
  backlog_.clear();
  stop_serving(Phase::closed);
  count_unfinished_frame();
}

void Session::stop_serving(Phase next) {
  phase_ = next;
  intake_.drop_waiting();
  roster_.dissolve();
}

}  // namespace streamhub::operators
