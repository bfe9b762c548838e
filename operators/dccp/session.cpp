#include "operators/dccp/session.hpp"

#include <algorithm>

#include "client/protocol/codec.hpp"
#include "client/protocol/names.hpp"
#include "common/overloaded.hpp"
#include "libfilter/library.hpp"
#include "operators/durable/durable.hpp"

namespace streamhub::operators {
namespace {

using protocol::Lack;

/// A stranger gets little memory until it has said Hello.
constexpr std::size_t largest_hello = (16 * kibibyte) + protocol::largest_marking;

/// Requests are not read while this much of their replies is unread.
constexpr std::size_t most_urgent_bytes = 256 * kibibyte;

constexpr std::uint64_t connections_per_heartbeat = 1000;
constexpr Duration longest_heartbeat = std::chrono::hours(24);

constexpr Duration linger_time = std::chrono::seconds(2);

Result<> check_policy(const protocol::Hello& hello) {
  if ((hello.on_slow == SlowPolicy::conflate) == hello.conflate_by.empty())
    return bad_input("conflating needs an attribute, and no other slow-reader policy takes one");
  if (!hello.process.empty()) STREAMHUB_TRY(protocol::check_process_name(hello.process));
  if (hello.durable.empty()) return {};
  if (hello.takes_replies || hello.holds_events)
    return bad_input("a durable subscriber can neither wait for replies nor hold events");
  if (hello.on_slow != SlowPolicy::spill)
    return bad_input("a durable subscriber's backlog is on disk, so it takes no slow-reader policy");
  return protocol::check_durable_name(hello.durable);
}

}  // namespace

Session::Session(ConnectionId id, Caller caller, const SessionContext& context, Time now)
    : Subscriber(context.table, context.topology.slices().m_replicas, false),
      id_(id),
      caller_(std::move(caller)),
      context_(context),
      intake_(context.options, context.counters),
      outlet_(hello_, context.options, context.counters, context.make_spill),
      last_output_(now) {}

void Session::receive(std::string_view bytes, Time now) {
  last_input_ = now;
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
  if (phase_ == Phase::attaching) return bad_input("a durable subscriber must wait for Welcome");
  const bool is_for_durable =
      std::holds_alternative<protocol::Resume>(message) || std::holds_alternative<protocol::Confirm>(message);
  if (is_for_durable && durable_ == nullptr) return bad_input("Resume and Confirm are for durable subscribers");
  Result<> outcome;
  const Overloaded cases{
      [&](protocol::Hello& hello) { outcome = greet(std::move(hello), now); },
      [&](protocol::Publish& frame) { outcome = publish(std::move(frame), now); },
      [&](protocol::Changes& changes) { change(std::move(changes), now); },
      [&](const protocol::Resume& resume) { durable_->resume(resume); },
      [&](const protocol::Confirm& confirm) { durable_->confirm(confirm); },
      [&](protocol::StatusRequest& request) { ask(std::move(request), now); },
      [&](protocol::Call& call) { carry_out(std::move(call), now); },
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
  STREAMHUB_TRY(check_policy(hello));
  STREAMHUB_TRY(context_.repeats.admit_resend(hello.resend_age, now));
  if (const std::optional<protocol::Failure> refusal = identify(hello, now)) {
    fail(*refusal);
    return {};
  }
  intake_.set_resend_age(hello.resend_age);
  hello_ = std::move(hello);
  phase_ = Phase::attaching;
  if (hello_.durable.empty()) welcome();
  return {};
}

void Session::change(protocol::Changes changes, Time now) {
  if (const Result<> allowed = pass().allow_subscribing(); !allowed) {
    refuse(allowed.error(), "subscribe", now);
    Roster::Reply reply{{changes.request}};
    for (std::uint32_t index = 0; index < changes.changes.size(); ++index)
      reply.message.refusals.push_back({index, allowed.error(), Lack::permission});
    send_reply(reply);
  } else if (durable_ != nullptr) {
    durable_->request(std::move(changes));
  } else {
    roster().push(std::move(changes));
  }
}

void Session::ask(protocol::StatusRequest request, Time now) {
  std::vector<std::string>& words = request.command;
  Result<> allowed = pass().allow_administering();
  if (!allowed && words.size() == 3 && words[0] == "durable" && words[1] == "remove") {
    if (words[2].find('@') == std::string::npos) words[2] = protocol::full_durable_name(words[2], pass().service());
    if (protocol::service_of_durable(words[2]) == pass().service()) allowed = {};
  }
  if (words.size() > 1 && words[0] == "unit") {
    // Each of these is about the caller's own units, unless it stops one by its full name.
    const bool stops = words.size() == 3 && words[1] == "stop";
    if (stops && words[2].find('@') == std::string::npos)
      words[2] = protocol::full_durable_name(words[2], pass().service());
    if (!stops || protocol::service_of_durable(words[2]) == pass().service())
      allowed = words[1] == "deploy" ? pass().allow_hosting() : Result<>();
  }
  if (!allowed) {
    refuse(allowed.error(), "administer", now);
    protocol::encode(urgent_, protocol::Status{request.request, allowed.error(), Lack::permission});
  } else {
    request_ = std::move(request);
  }
}

void Session::on_over_quota(const Error& cause) { refuse(cause, "subscribe", last_input_); }

void Session::attach(Durable& durable) {
  durable_ = &durable;
  std::ignore = stand(context_.gate, durable.pass().standing());
  welcome();
}

void Session::welcome() {
  phase_ = Phase::open;
  const DccpOptions& options = context_.options;
  const std::string encryption(filter::encryption_of(context_.topology.channel(hello_.channel).library));
  protocol::encode(urgent_, protocol::Welcome{protocol::version,
                                              context_.topology.lanes(),
                                              options.publisher_window,
                                              promise_heartbeat(),
                                              options.limits,
                                              options.frame_size,
                                              encryption,
                                              {pass().service(), pass().standing().process},
                                              pass().labels()});
  send_servers();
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
  if (intake_.has_published() && intake_.is_idle() && hello_.resend_age == Duration::zero())
    context_.endings.push_back(hello_.session);
  outlet_.clear();
  stop_serving(Phase::ending);
}

bool Session::wants_input() const {
  const bool awaits_replies = durable_ != nullptr ? durable_->owes_many_replies() : roster().is_full();
  return phase_ != Phase::open || (!intake_.is_full() && !awaits_replies && urgent_.size() <= most_urgent_bytes);
}

std::optional<protocol::StatusRequest> Session::take_request() {
  if (!request_ || std::exchange(awaits_answer_, true)) return std::nullopt;
  return std::exchange(request_, std::nullopt);
}

void Session::answer(const protocol::Status& status) {
  awaits_answer_ = false;
  // A change of policy may just have ended the very session that asked for it.
  if (phase_ <= Phase::ending && !failure_sent_) protocol::encode(urgent_, status);
}

bool Session::tick(Time now) {
  const DccpOptions& options = context_.options;
  const Duration quiet = now - last_output_;
  outlet_.tick(now);
  if (checks() != nullptr) checks()->tick(now);
  const bool has_released = release_due();
  if (phase_ == Phase::greeting && quiet >= options.handshake_timeout) {
    fail({streamhub::failure("no Hello came within {:g} s (connections.handshake_timeout)",
                             to_seconds(options.handshake_timeout)),
          true});
  } else if (phase_ == Phase::attaching && quiet >= options.handshake_timeout) {
    fail(
        {streamhub::failure("the durable subscriber {} cannot be attached now: a new one needs a manager, and one with "
                            "a change under way needs the workers",
                            excerpt(hello_.durable)),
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
    return has_released;
  }
  return true;
}

void Session::finish(const protocol::Failure& failure) {
  if (phase_ > Phase::open) return;
  failure_ = failure;
  stop_serving(Phase::ending);
}

void Session::fail(const protocol::Failure& failure) {
  outlet_.clear();
  finish(failure);
}

void Session::expire() {
  if (phase_ == Phase::closed) return;
  outlet_.clear();
  stop_serving(Phase::expired);
}

void Session::close() {
  outlet_.clear();
  stop_serving(Phase::closed);
  count_unfinished_frame();
}

void Session::stop_serving(Phase next) {
  if (phase_ == Phase::attaching || phase_ == Phase::open) --pass().account().connections;
  phase_ = next;
  intake_.drop_waiting();
  waiting_.reset();
  roster().dissolve();
}

}  // namespace streamhub::operators
