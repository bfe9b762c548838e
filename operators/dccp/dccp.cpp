#include "operators/dccp/dccp.hpp"

#include <algorithm>

#include "operators/access_point/placement.hpp"

namespace streamhub::operators {
namespace {

using Phase = Session::Phase;

void enlist(auto& list, bool& listed, ConnectionId connection) {
  if (!std::exchange(listed, true)) list.push_back(connection);
}

ConnectionId pop(std::deque<ConnectionId>& list) {
  const ConnectionId first = list.front();
  list.pop_front();
  return first;
}

}  // namespace

Dccp::Dccp(std::uint16_t index, const Topology& topology, const DccpOptions& options, SpillFactory make_spill)
    : index_(index),
      options_(options),
      make_spill_(std::move(make_spill)),
      table_(index, options_, counters_),
      repeats_(options_, counters_),
      context_{topology, options_, counters_, table_, repeats_, make_spill_, servers_} {}

Dccp::~Dccp() = default;

ConnectionId Dccp::open(Time now) {
  const ConnectionId id{++last_connection_};
  Session& session = *(sessions_[id] = std::make_unique<Session>(id, context_, now));
  if (++counters_.connections > options_.connections) {
    ++counters_.connections_refused;
    session.fail({failure("the server has reached its limit of {} connections (limits.connections)",
                          format_count(options_.connections)),
                  true});
  }
  review(session);
  return id;
}

void Dccp::receive(ConnectionId connection, std::string_view bytes, Time now) {
  Session& session = *sessions_.at(connection);
  const bool was_greeting = session.phase() == Phase::greeting;
  if (!shutting_down_) session.receive(bytes, now);
  if (was_greeting && session.phase() == Phase::open) {
    // A client that reconnects may have noticed the break before this end has.
    if (Session* earlier = find(std::exchange(attached_[session.hello().session], connection))) {
      earlier->fail({failure("the session has moved to another connection"), true});
      review(*earlier);
    }
  }
  review(session);
}

std::string Dccp::take_output(ConnectionId connection, Time now) {
  Session& session = *sessions_.at(connection);
  const bool stirred = std::exchange(session.listed.stirred, true);  // the door is serving it already
  std::string output = session.take_output(now);
  review(session);
  session.listed.stirred = stirred;
  return output;
}

void Dccp::close(ConnectionId connection) {
  Session& session = *sessions_.at(connection);
  const auto attached = attached_.find(session.hello().session);
  if (attached != attached_.end() && attached->second == connection) attached_.erase(attached);
  --counters_.connections;
  session.close();
  review(session);
  end_sessions_if_drained();
}

std::vector<ConnectionId> Dccp::take_stirred() {
  for (const ConnectionId connection : stirred_) {
    if (Session* session = find(connection)) session->listed.stirred = false;
  }
  return std::exchange(stirred_, {});
}

void Dccp::answer(const Inquiry& inquiry, Result<std::string> json) {
  Session* const session = find(inquiry.connection);
  if (session == nullptr) return;
  session->answer({inquiry.request.request, std::move(json)});
  review(*session);
}

void Dccp::set_servers(std::vector<std::string> addresses) {
  if (addresses == servers_.addresses) return;
  servers_.addresses = std::move(addresses);
  for (const auto& [connection, session] : sessions_) {
    if (session->phase() != Phase::open) continue;
    session->send_servers();
    review(*session);
  }
}

void Dccp::deliver(const engine::Delivery& delivery, Time now) {
  if (const auto* notifications = delivery.as<Notifications>()) {
    on_notifications(*notifications, delivery.from, now);
  } else if (const auto* acknowledgements = delivery.as<Acknowledgements>()) {
    for (const Acknowledgement& acknowledgement : acknowledgements->items) on_acknowledgement(acknowledgement);
    end_sessions_if_drained();
  } else {
    on_results(*delivery.as<ChangeResults>());
  }
}

void Dccp::on_notifications(const Notifications& batch, engine::SliceId ep, Time now) {
  std::shared_ptr<Hold> hold;
  for (Session* session : dispatcher_.dispatch(batch, repeats_.take(*batch.publications, now), table_)) {
    if (session->blocks()) {
      if (!hold) hold = std::make_shared<Hold>(Hold{ep, batch.publications->ticket});
      session->hold(hold, now);
    }
    review(*session);
  }
  if (hold) {
    ++counters_.batches_blocked;
  } else {
    confirm({ep, batch.publications->ticket});
  }
}

void Dccp::confirm(const Hold& hold) {
  std::shared_ptr<Confirmations>& batch = confirmations_[hold.ep];
  if (!batch) batch = std::make_shared<Confirmations>();
  batch->items.push_back(hold.ticket);
}

void Dccp::on_acknowledgement(const Acknowledgement& acknowledgement) {
  const Origin origin = publications_under_way_.at(acknowledgement.ticket);
  publications_under_way_.erase(acknowledgement.ticket);
  if (Session* session = find(origin.connection)) {
    session->intake().on_acknowledgement(origin.lane, acknowledgement);
    review(*session);
  }
}

void Dccp::on_results(const ChangeResults& results) {
  const std::uint64_t ticket = results.items.front().ticket;
  Session& session = *sessions_.at(rounds_under_way_.at(ticket));
  for (const ChangeResult& result : results.items) {
    if (const auto agreed = session.roster().on_result(result); !agreed) session.fail({agreed.error()});
  }
  if (session.roster().is_in_round()) return;
  rounds_under_way_.erase(ticket);
  session.send_replies();
  review(session);
}

void Dccp::emit_control(engine::Emitter& out) {
  for (auto& [ep, batch] : confirmations_) out.send_control(ep, std::move(batch));
  confirmations_.clear();
}

bool Dccp::emit_data(engine::Emitter& out) {
  if (owes_barriers()) {
    emit_barriers(out);
    return true;
  }
  bool emitted = false;
  while (!emitted && (!changing_.empty() || !publishing_.empty())) {
    const bool changes = !changing_.empty();
    Session* session = find(pop(changes ? changing_ : publishing_));
    if (session == nullptr) continue;
    (changes ? session->listed.changing : session->listed.publishing) = false;
    emitted = changes ? emit_changes(*session, out) : emit_publications(*session, out);
    review(*session);
  }
  if (!emitted) end_sessions_if_drained();
  return emitted;
}

bool Dccp::emit_changes(Session& session, engine::Emitter& out) {
  if (!session.roster().can_start_round()) return false;
  auto batch = std::make_shared<Changes>();
  batch->changes = session.roster().start_round();
  if (batch->changes.empty()) {
    session.send_replies();
    return false;
  }
  batch->ticket = {index_, ++last_ticket_};
  batch->channel = session.hello().channel;
  rounds_under_way_[last_ticket_] = session.id();
  out.unicast(Topology::ap, placer_of(session.hello().channel).index, std::move(batch));
  return true;
}

bool Dccp::emit_publications(Session& session, engine::Emitter& out) {
  if (!session.intake().has_waiting()) return false;
  auto batch = std::make_shared<Publications>();
  batch->ticket = {index_, ++last_ticket_};
  batch->channel = session.hello().channel;
  batch->session = session.hello().session;
  if (const auto cut = session.intake().cut(*batch); !cut) {
    ++counters_.protocol_errors;
    session.fail({cut.error()});
    return false;
  }
  publications_under_way_[last_ticket_] = {session.id(), batch->lane};
  const auto lane = static_cast<std::uint64_t>(batch->lane);
  out.unicast(Topology::ap, lane, std::move(batch));
  return true;
}

/// Its subscriptions are gone from M, but earlier matches may still be on their way, and their publishers wait for this
/// DCCP to confirm them. Every lane of every library keeps its order, so none can follow these.
void Dccp::emit_barriers(engine::Emitter& out) {
  barriers_sent_ = true;
  for (const std::string& library : context_.topology.libraries()) {
    for (std::uint32_t lane = 0; lane < context_.topology.lanes(); ++lane) {
      auto barrier = std::make_shared<Publications>();
      barrier->ticket = {index_, ++last_ticket_};
      barrier->channel = context_.topology.channel_of(library);
      barrier->lane = Lane{lane};
      barrier->first_sequence = 1;
      publications_under_way_[last_ticket_] = {};
      out.unicast(Topology::ap, lane, std::move(barrier));
    }
  }
}

void Dccp::send_away(std::size_t clients) {
  leaving_ = true;
  for (const auto& [connection, session] : sessions_) {
    if (session->phase() > Phase::open) continue;
    if (clients-- == 0) return;
    session->finish({failure("the server is being drained"), true});
    review(*session);
  }
}

void Dccp::expire_all() {
  for (const auto& [connection, session] : sessions_) {
    if (session->phase() >= Phase::expired) continue;
    session->expire();
    review(*session);
  }
}

Duration Dccp::tick_interval() const {
  return std::min({options_.heartbeat, options_.block_timeout, options_.handshake_timeout}) / 4;
}

void Dccp::tick(Time now) {
  for (const auto& [connection, session] : sessions_) {
    if (session->tick(now)) review(*session);
  }
}

void Dccp::shut_down() {
  shutting_down_ = true;
  for (const auto& [connection, session] : sessions_) {
    session->stop_blocking();
    if (session->phase() != Phase::closed) review(*session);
  }
  end_sessions_if_drained();
}

void Dccp::end_sessions_if_drained() {
  if (!shutting_down_ || drained_ || !publishing_.empty() || !publications_under_way_.empty()) return;
  drained_ = true;
  for (const auto& [connection, session] : sessions_) {
    if (session->phase() > Phase::open) continue;
    session->finish({failure("the server is shutting down"), true});
    review(*session);
  }
}

void Dccp::review(Session& session) {
  for (const std::shared_ptr<Hold>& hold : session.take_released()) {
    if (--hold->readers == 0) confirm(*hold);
  }
  if (session.phase() == Phase::closed && session.roster().is_empty()) {
    sessions_.erase(session.id());
    return;
  }
  if (auto request = session.take_request()) inquiries_.push_back({session.id(), std::move(*request)});
  Session::Listed& listed = session.listed;
  enlist(stirred_, listed.stirred, session.id());
  if (session.roster().can_start_round()) enlist(changing_, listed.changing, session.id());
  if (session.intake().has_waiting()) enlist(publishing_, listed.publishing, session.id());
  if (!std::exchange(listed.paused, !session.wants_input()) && listed.paused) ++counters_.reads_paused;
}

Session* Dccp::find(ConnectionId connection) {
  const auto found = sessions_.find(connection);
  return found == sessions_.end() ? nullptr : found->second.get();
}

}  // namespace streamhub::operators
