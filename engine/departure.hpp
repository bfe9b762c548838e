#pragma once

#include <deque>
#include <memory>

#include "engine/host.hpp"
#include "engine/migration_options.hpp"

namespace streamhub::engine {

/// The source's side of a move, from `copying` until the target has the slice.
///
/// A slice that can export its state goes on working meanwhile. The parts of the state and the journal of its writes go
/// to the copy in one stream, in the order in which they were made. Once the copy has nearly caught up, the slice
/// stops, and when the copy has all, it is handed over. Any other slice stops first, and goes as a snapshot.
///
/// Only the source decides that a move has failed, and never after handing over. So one host runs the slice, always.
class Departure : public std::enable_shared_from_this<Departure> {
 public:
  Departure(Host& host, const Graph& graph, const Move& move, const MigrationOptions& options)
      : host_(host), graph_(graph), move_(move), options_(options) {}

  void follow(Step step, Time now);
  void on_applied(Time now);
  void on_taken(Time now);
  void tick(Time now);

  /// The slice goes on here, unless it has been handed over.
  void fail(std::string reason);

  [[nodiscard]] const Progress& progress() const { return progress_; }

 private:
  enum class Phase : std::uint8_t { idle, exporting, journalling, whole, stopping, stopped, over };

  void begin(Time now);
  void export_next();
  void send(Message message, std::size_t bytes);
  void send_patch(BatchPtr batch);
  void advance(Time now);
  void stop(Time now);
  void save();

  /// Runs `work` beside the slice, and then `done` unless the move has ended meanwhile.
  template <typename Work, typename Done>
  void visit(Work work, Done done);

  Host& host_;
  const Graph& graph_;
  Move move_;
  MigrationOptions options_;
  Progress progress_;
  Phase phase_ = Phase::idle;
  bool visiting_ = false;
  bool journalled_ = false;
  std::shared_ptr<Export> export_;
  std::deque<std::size_t> unapplied_;  // the size of each message that the copy has not taken in
  std::size_t until_nudged_ = 0;
  std::size_t backlog_ = 0;
  std::size_t largest_patch_ = 0;
  Time last_progress_;
  Time stopped_at_;
  Time switching_since_;
};

}  // namespace streamhub::engine
