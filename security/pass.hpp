#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "security/account.hpp"
#include "security/analysis.hpp"
#include "security/monitor.hpp"
#include "security/notary.hpp"
#include "security/provenance.hpp"

namespace streamhub::security {

/// One state of the rules, with all that is derived from it.
struct Edition {
  std::shared_ptr<const Rules> rules;
  Notary notary;
  std::optional<Analysis> analysis;  ///< Without it, the reference monitor answers everything.
};

/// Who is on which channel. A pass is made anew from this when the rules change.
struct Standing {
  std::string service;
  std::string process;
  std::string address;
  std::string channel;
  bool takes_replies = false;  ///< It receives the replies to its requests, and nothing else.
  bool is_opaque = false;      ///< The channel's events or filters mean nothing to the server.
  std::optional<Clearance> clearance;
};

/// What one reader gets of one event.
struct Sight {
  Date due = never;
  std::uint64_t hidden = 0;  ///< A bit for each part: the channel's, and from `most_parts` on the publisher's.

  bool operator==(const Sight&) const = default;
};

/// A connection's or a durable subscriber's rights on its channel, under one edition of the rules.
///
/// It binds its capabilities once, so that most checks are a bit test. Where the analysis has not foreseen it, the
/// reference monitor answers instead. A refusal for lack of a right is a `failure`, and any other is `bad_input`.
class Pass {
 public:
  /// It has the first labels of its service, whatever the standing's clearance is.
  Pass(std::shared_ptr<const Edition> edition, Standing standing, std::string region, Account& account);

  [[nodiscard]] const Standing& standing() const { return standing_; }
  [[nodiscard]] const std::string& service() const { return standing_.service; }
  [[nodiscard]] bool is_identified() const { return !standing_.service.empty(); }
  [[nodiscard]] bool is_bound() const { return can_ != nullptr; }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] Account& account() const { return *account_; }
  [[nodiscard]] const Principal& who() const { return monitor_.who(); }
  [[nodiscard]] const Edition& edition() const { return *edition_; }

  [[nodiscard]] bool publishes() const {
    return is_bound() ? can_->publishes : monitor_.may_publish(standing_.channel);
  }
  [[nodiscard]] bool subscribes() const;

  /// Each names what is lacking.
  Result<> allow_publishing() const;
  Result<> allow_subscribing() const;
  Result<> allow_administering() const;
  Result<> allow_connecting() const;
  Result<> allow_hosting() const;

  /// Changes nothing if it refuses.
  Result<> relabel(Clearance clearance);
  /// For a unit, whose Authority has allowed them.
  void take_labels(const Labels& labels);
  Result<Privilege> make_tag(std::string_view seed) const;

  // Writing.

  /// Null where there is nothing to say: no identity, and no marking. `id` tells one request from all others.
  Result<std::shared_ptr<const Provenance>> mark(const Marking* marking, std::uint64_t id, Date now) const;

  /// For a unit, whose Authority has allowed the privileges in the parts.
  Result<std::shared_ptr<const Provenance>> mark_of_unit(Marking marking) const;

  /// Whether `admit` could refuse anything.
  [[nodiscard]] bool inspects_events() const { return inspects_events_; }
  Result<> admit(const EventBatch& events, Date now) const;

  /// Uses the permit of a request. The reply is the one event of the batch.
  Result<Provenance> mark_reply(const Provenance& request, const Marking& marking, const EventBatch& reply,
                                Date now) const;

  /// The part's attributes are the one event of the batch.
  Result<Provenance> mark_amended(Provenance event, Date arrived, const Part& part,
                                  const std::vector<Privilege>& proofs, const EventBatch& attributes, Date now) const;

  // Reading.

  [[nodiscard]] Sight look(const Provenance& provenance, Occasion& occasion) const;

  /// If so, `look` gives the same for all events of that provenance, whatever they hold and whenever they come.
  [[nodiscard]] bool looks_only_at_labels(const Provenance& provenance) const;

  /// What `look` hides of every event, and all that it may hide of some.
  [[nodiscard]] std::uint64_t hidden_by_labels(const Provenance& provenance) const;
  [[nodiscard]] std::uint64_t parts_at_risk(const Provenance& provenance) const;
  [[nodiscard]] NameSet attributes_in(std::uint64_t parts, const Provenance& provenance) const;
  [[nodiscard]] bool may_know_sender(const Provenance& provenance) const;
  [[nodiscard]] Stamp stamp(const Provenance& provenance, std::uint64_t hidden) const;

  /// Equal for two passes only if they show the same of the channel's own events.
  [[nodiscard]] std::string outlook() const;

 private:
  [[nodiscard]] const Rules& rules() const { return *edition_->rules; }
  [[nodiscard]] Error lacks(std::string_view what, std::string_view key) const;
  Result<> need_services(std::string_view what) const;

  [[nodiscard]] Author author(std::string_view except_source = {}) const;
  Result<Provenance> label(Marking marking, Author author, bool checks_privileges = true) const;
  Result<> label_part(Part& part) const;
  Result<> check_privileges(Part& part, const std::vector<Privilege>& proofs) const;
  Result<> check_tags(const NameSet& tags) const;
  Result<> raise_secrecy(NameSet& secrecy) const;
  Result<Party> address(const std::string& channel, const Party& to) const;
  Result<Permit> issue_permit(const Invitation& invitation, std::uint64_t id, Date now) const;
  Result<> admit_parts(Occasion& occasion) const;

  [[nodiscard]] Sight look_at_original(const Provenance& provenance, Occasion& occasion) const;
  [[nodiscard]] Date due_for_sources(const Author& author, Occasion& occasion) const;
  [[nodiscard]] std::uint64_t hidden_parts(const Provenance& provenance, Occasion& occasion) const;
  [[nodiscard]] Part issue(Part part) const;

  std::shared_ptr<const Edition> edition_;
  Standing standing_;
  Account* account_;
  Monitor monitor_;
  const ChannelRules* channel_;
  std::shared_ptr<const Capabilities> can_;
  Labels labels_;

  std::uint64_t hidden_by_labels_ = 0;
  std::uint64_t ruled_ = 0;  // parts whose `read` rule may fail
  bool sees_senders_ = true;
  bool inspects_events_ = false;
  mutable std::shared_ptr<const Provenance> usual_;  // of events without a marking
};

}  // namespace streamhub::security
