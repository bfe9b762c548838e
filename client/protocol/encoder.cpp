#include <streamhub.pb.h>

#include "client/protocol/codec.hpp"
#include "common/net/framing.hpp"

namespace streamhub::protocol {
namespace {

void append(std::string& out, const google::protobuf::MessageLite& frame) {
  frame.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(net::append_frame(out, frame.ByteSizeLong())));
}

void fill(wire::Failure& out, const Failure& failure) {
  const auto code = failure.error.kind == Error::Kind::bad_input ? wire::Failure::BAD_INPUT : wire::Failure::REFUSED;
  out.set_code(failure.try_again ? wire::Failure::UNAVAILABLE : code);
  out.set_message(failure.error.message);
}

}  // namespace

void encode(std::string& out, const Hello& message) {
  wire::ClientFrame frame;
  wire::Hello& hello = *frame.mutable_hello();
  hello.set_oldest_version(message.oldest_version);
  hello.set_newest_version(message.newest_version);
  hello.set_session_high(message.session.first);
  hello.set_session_low(message.session.second);
  hello.set_channel(message.channel);
  hello.set_token(message.token);
  hello.set_on_slow(static_cast<wire::Hello::SlowPolicy>(message.on_slow));
  hello.set_resend_age_ms(static_cast<std::uint64_t>(message.resend_age.count()));
  append(out, frame);
}

void encode(std::string& out, const Publish& message) {
  static thread_local wire::ClientFrame frame;  // keeps its memory
  wire::Publish& publish = *frame.mutable_publish();
  publish.set_lane(static_cast<std::uint32_t>(message.lane));
  publish.set_first_sequence(message.first_sequence);
  publish.mutable_sizes()->Assign(message.sizes.begin(), message.sizes.end());
  publish.set_events(message.events);
  append(out, frame);
}

void encode(std::string& out, const Changes& message) {
  wire::ClientFrame frame;
  frame.mutable_changes()->set_request(message.request);
  for (const Change& change : message.changes) {
    wire::Changes::Change& entry = *frame.mutable_changes()->add_changes();
    entry.set_kind(static_cast<wire::Changes::Change::Kind>(change.kind));
    entry.set_subscription(static_cast<std::uint32_t>(change.subscription));
    entry.set_filter(change.filter);
  }
  append(out, frame);
}

void encode(std::string& out, const StatusRequest& message) {
  wire::ClientFrame frame;
  frame.mutable_status_request()->set_request(message.request);
  append(out, frame);
}

void encode(std::string& out, const Goodbye& /*message*/) {
  wire::ClientFrame frame;
  frame.mutable_goodbye();
  append(out, frame);
}

void encode(std::string& out, const Welcome& message) {
  wire::ServerFrame frame;
  wire::Welcome& welcome = *frame.mutable_welcome();
  welcome.set_version(message.version);
  welcome.set_lanes(message.lanes);
  welcome.set_window(message.window);
  welcome.set_heartbeat_ms(static_cast<std::uint32_t>(message.heartbeat.count()));
  welcome.set_max_filter_size(message.limits.filter_size);
  welcome.set_max_event_size(message.limits.event_size);
  welcome.set_max_nesting(static_cast<std::uint32_t>(message.limits.nesting));
  welcome.set_max_frame_size(message.frame_size);
  append(out, frame);
}

void encode(std::string& out, const NotifyView& message) {
  static thread_local wire::ServerFrame frame;  // keeps its memory
  wire::Notify& notify = *frame.mutable_notify();
  notify.Clear();
  std::string& events = *notify.mutable_events();
  std::string_view adjacent;  // events that lie next to each other are copied in one go
  for (const std::string_view event : message.events) {
    notify.add_sizes(static_cast<std::uint32_t>(event.size()));
    if (event.data() == adjacent.data() + adjacent.size()) {
      adjacent = {adjacent.data(), adjacent.size() + event.size()};
    } else {
      events += std::exchange(adjacent, event);
    }
  }
  events += adjacent;
  notify.mutable_match_counts()->Add(message.match_counts.begin(), message.match_counts.end());
  notify.mutable_subscriptions()->Reserve(static_cast<int>(message.subscriptions.size()));
  for (const Subscription subscription : message.subscriptions) {
    notify.mutable_subscriptions()->AddAlreadyReserved(static_cast<std::uint32_t>(subscription));
  }
  append(out, frame);
}

void encode(std::string& out, const Acknowledge& message) {
  wire::ServerFrame frame;
  frame.mutable_acknowledge()->set_lane(static_cast<std::uint32_t>(message.lane));
  frame.mutable_acknowledge()->set_sequence(message.sequence);
  append(out, frame);
}

void encode(std::string& out, const Changed& message) {
  wire::ServerFrame frame;
  frame.mutable_changed()->set_request(message.request);
  for (const Refusal& refusal : message.refusals) {
    wire::Changed::Refusal& entry = *frame.mutable_changed()->add_refusals();
    entry.set_index(refusal.index);
    fill(*entry.mutable_failure(), {refusal.error});
  }
  append(out, frame);
}

void encode(std::string& out, const Status& message) {
  wire::ServerFrame frame;
  frame.mutable_status()->set_request(message.request);
  frame.mutable_status()->set_json(message.json);
  append(out, frame);
}

void encode(std::string& out, const Heartbeat& /*message*/) {
  wire::ServerFrame frame;
  frame.mutable_heartbeat();
  append(out, frame);
}

void encode(std::string& out, const Failure& message) {
  wire::ServerFrame frame;
  fill(*frame.mutable_failure(), message);
  append(out, frame);
}

}  // namespace streamhub::protocol
