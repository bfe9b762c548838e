#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/emitter.hpp"
#include "operators/dccp/dispatcher.hpp"
#include "operators/dccp/session.hpp"

namespace streamhub::operators {

/// The data converter and connection point: it stands between the clients' connections and the engine.
///
/// It is plain logic, for one thread. A door feeds it bytes, deliveries and the time; then it takes batches for the
/// engine while there is credit, and serves each connection that `take_stirred` names.
class Dccp {
 public:
  /// A client's request for the status, or an operator's command.
  struct Inquiry {
    ConnectionId connection{};
    protocol::StatusRequest request;
  };

  Dccp(std::uint16_t index, const Topology& topology, const DccpOptions& options, SpillFactory make_spill);
  Dccp(const Dccp&) = delete;
  Dccp& operator=(const Dccp&) = delete;
  ~Dccp();

  /// An id is valid from `open` until `close`.
  ConnectionId open(Time now);
  void receive(ConnectionId connection, std::string_view bytes, Time now);
  std::string take_output(ConnectionId connection, Time now);
  void close(ConnectionId connection);
  [[nodiscard]] const Session& session(ConnectionId connection) const { return *sessions_.at(connection); }

  /// The connections that may have output, want input again or have ended. Some may have been closed since.
  std::vector<ConnectionId> take_stirred();

  /// Each is to be answered once, with JSON.
  std::vector<Inquiry> take_inquiries() { return std::exchange(inquiries_, {}); }
  [[nodiscard]] bool has_inquiries() const { return !inquiries_.empty(); }
  void answer(const Inquiry& inquiry, Result<std::string> json);

  /// Tells every client where else it may connect.
  void set_servers(std::vector<std::string> addresses);

  void deliver(const engine::Delivery& delivery, Time now);
  void emit_control(engine::Emitter& out);

  /// Emits one batch, or returns false. Changes go first, and publishers take turns.
  bool emit_data(engine::Emitter& out);
  [[nodiscard]] bool has_data() const { return !changing_.empty() || !publishing_.empty() || owes_barriers(); }
  [[nodiscard]] bool has_control() const { return !confirmations_.empty(); }
  [[nodiscard]] engine::SliceId slice() const { return {Topology::dccp, index_}; }

  /// To be called about this often while there are connections.
  [[nodiscard]] Duration tick_interval() const;
  void tick(Time now);

  /// Reads no more requests, and ends every connection once what was accepted is delivered.
  void shut_down();

  /// For a DCCP that leaves a cluster, once it gets no new connections: sends up to this many clients elsewhere, each
  /// after what it has been notified of. Call it until it `has_left`.
  void send_away(std::size_t clients);

  /// Gives up on the clients that are still reading.
  void expire_all();

  /// Whether no client is left, no subscription, and nothing that another slice waits for.
  [[nodiscard]] bool has_left() const { return barriers_sent_ && publications_under_way_.empty() && !has_control(); }

  [[nodiscard]] const DccpCounters& counters() const { return counters_; }

 private:
  struct Origin {
    ConnectionId connection{};
    Lane lane{};
  };

  void on_notifications(const Notifications& batch, engine::SliceId ep, Time now);
  void on_acknowledgement(const Acknowledgement& acknowledgement);
  void on_results(const ChangeResults& results);
  bool emit_changes(Session& session, engine::Emitter& out);
  bool emit_publications(Session& session, engine::Emitter& out);
  [[nodiscard]] bool owes_barriers() const { return leaving_ && !barriers_sent_ && sessions_.empty(); }
  void emit_barriers(engine::Emitter& out);
  void confirm(const Hold& hold);
  void end_sessions_if_drained();

  /// Puts a session on the lists that it now belongs on, and destroys it when nothing is left of it.
  void review(Session& session);
  Session* find(ConnectionId connection);

  std::uint16_t index_;
  DccpOptions options_;
  DccpCounters counters_;
  SpillFactory make_spill_;
  protocol::Servers servers_;
  SubscriptionTable table_;
  RepeatFilter repeats_;
  SessionContext context_;
  Dispatcher dispatcher_;

  boost::unordered_flat_map<ConnectionId, std::unique_ptr<Session>> sessions_;
  boost::unordered_flat_map<SessionId, ConnectionId> attached_;
  std::uint64_t last_connection_ = 0;
  std::vector<ConnectionId> stirred_;
  std::vector<Inquiry> inquiries_;
  std::deque<ConnectionId> changing_;
  std::deque<ConnectionId> publishing_;

  std::uint64_t last_ticket_ = 0;
  boost::unordered_flat_map<std::uint64_t, Origin> publications_under_way_;
  boost::unordered_flat_map<std::uint64_t, ConnectionId> rounds_under_way_;
  std::map<engine::SliceId, std::shared_ptr<Confirmations>> confirmations_;
  bool shutting_down_ = false;
  bool drained_ = false;
  bool leaving_ = false;
  bool barriers_sent_ = false;
};

}  // namespace streamhub::operators
