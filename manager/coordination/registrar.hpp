#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "manager/coordination/store.hpp"
#include "manager/plan.hpp"

namespace streamhub::manager {

/// A cluster's nodes in ZooKeeper.
struct Paths {
  std::string root;

  /// Lasting: the Plan.
  [[nodiscard]] std::string plan() const { return root + "/plan"; }
  /// For a session: who leads. Every manager tries to create it.
  [[nodiscard]] std::string leader() const { return root + "/leader"; }
  /// For a session each: the workers and gateways.
  [[nodiscard]] std::string members() const { return root + "/members"; }
  /// With the incarnation, since the node of a process that has restarted is still there for a while.
  static std::string entry_of(const Profile& profile);
};

/// Keeps one node of this process in being, whatever happens to its sessions, and follows who leads.
///
/// At every hint it reads all again, and creates what is missing. So a lost reply needs no thought of its own.
class Registrar {
 public:
  /// `on_change` is called after each reading.
  static Registrar for_member(Store& store, const Paths& paths, const Profile& self, std::function<void()> on_change);

  /// Stands for election, and follows the members too.
  static Registrar for_manager(Store& store, const Paths& paths, const Profile& self, std::function<void()> on_change);

  Registrar(const Registrar&) = delete;
  Registrar& operator=(const Registrar&) = delete;
  ~Registrar() { store_.set_watcher({}); }

  /// Tries again after a lost call.
  void tick();

  /// These are as last read, and stay so while ZooKeeper is away.
  [[nodiscard]] const std::optional<Profile>& leader() const { return leader_; }
  [[nodiscard]] bool lists(const Profile& member) const { return members_.contains(Paths::entry_of(member)); }

  /// Whether the last reading went through, and the connection is still there.
  [[nodiscard]] bool is_current() const { return current_ && store_.is_connected(); }

 private:
  Registrar(Store& store, Paths paths, std::string own_path, const Profile& self, std::function<void()> on_change);

  void survey();
  void create_nodes();
  /// Counts a call, and ends the round with the last answer.
  Store::Callback noting(std::function<void(const Store::Reply&)> use);

  Store& store_;
  Paths paths_;
  std::string own_path_;
  std::string own_data_;
  std::function<void()> on_change_;
  std::optional<Profile> leader_;
  std::set<std::string> members_;
  int calls_ = 0;
  bool stale_ = true;
  bool lost_ = false;
  bool incomplete_ = false;
  bool current_ = false;
};

}  // namespace streamhub::manager
