#include "manager/switchboard.hpp"

#include <algorithm>

namespace streamhub::manager {

void Switchboard::on_frame(net::SocketId socket, std::string_view frame) {
  Caller& caller = callers_.at(socket);
  auto message = decode_upward(frame);
  if (!message || std::holds_alternative<Join>(*message) == caller.join.has_value()) {
    hang_up(socket);
    return;
  }
  caller.silent_ticks = 0;
  if (auto* join = std::get_if<Join>(&*message)) {
    on_join(socket, std::move(*join));
  } else if (auto* heartbeat = std::get_if<Heartbeat>(&*message)) {
    caller.poll = heartbeat->poll;
    caller.report = std::move(heartbeat->report);
    caller.meter.add(std::move(heartbeat->usage));
  } else {
    requests_.push_back({socket, std::get<Request>(std::move(*message))});
  }
}

/// A process that dials again may have noticed the break before this end has.
void Switchboard::on_join(net::SocketId socket, Join join) {
  const Incarnation incarnation = join.profile.incarnation;
  if (const auto earlier = joined_.find(incarnation); earlier != joined_.end()) hang_up(earlier->second);
  joined_[incarnation] = socket;
  callers_.at(socket).join = std::move(join);
  sockets_.trust(socket);
  send(socket, Poll{last_poll_});
}

void Switchboard::on_closed(net::SocketId socket) {
  if (const auto& join = callers_.at(socket).join) joined_.erase(join->profile.incarnation);
  callers_.erase(socket);
}

void Switchboard::hang_up(net::SocketId socket) {
  sockets_.close(socket);
  on_closed(socket);
}

void Switchboard::tick() {
  std::vector<net::SocketId> silent;
  for (auto& [socket, caller] : callers_) {
    if (++caller.silent_ticks > patience_) silent.push_back(socket);
  }
  for (const net::SocketId socket : silent) hang_up(socket);
  if (++ticks_since_poll_ * 4 >= patience_) poll();
}

std::uint64_t Switchboard::poll() {
  ticks_since_poll_ = 0;
  const std::string frame = encode_downward(Poll{++last_poll_});
  for (const auto& [incarnation, socket] : joined_) sockets_.send(socket, frame);
  return last_poll_;
}

bool Switchboard::all_have_answered(std::uint64_t poll) const {
  return std::ranges::all_of(joined_, [&](const auto& one) { return callers_.at(one.second).poll >= poll; });
}

void Switchboard::publish(const Plan& plan) {
  std::string frame;
  for (const auto& [incarnation, socket] : joined_) {
    Caller& caller = callers_.at(socket);
    if (caller.plan_version == plan.version || !caller.report) continue;
    if (caller.report->host == engine::nowhere && !plan.find(incarnation)) continue;
    if (frame.empty()) frame = encode_downward(plan);
    caller.plan_version = plan.version;
    sockets_.send(socket, frame);
  }
}

void Switchboard::send(net::SocketId socket, const Downward& message) {
  if (callers_.contains(socket)) sockets_.send(socket, encode_downward(message));
}

const Switchboard::Caller* Switchboard::find(Incarnation incarnation) const {
  const auto socket = joined_.find(incarnation);
  if (socket == joined_.end()) return nullptr;
  const Caller& caller = callers_.at(socket->second);
  return caller.report ? &caller : nullptr;
}

}  // namespace streamhub::manager
