// What travels beside an event's attributes: who sent it, who may read it, and how to answer. docs/labels.md explains.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libfilter/event/name_set.hpp"

namespace streamhub {

/// A service, and one of its connections. An empty name stands for any, or for one that is not disclosed.
struct Party {
  std::string service;
  std::string process;

  bool operator==(const Party&) const = default;
};

/// Two sets of tags. Data may flow to where there is at least its secrecy, and at most its integrity.
struct Label {
  NameSet secrecy;
  NameSet integrity;

  bool operator==(const Label&) const = default;
};

/// A connection reads what may flow to its input label, and all that it publishes gets its output label.
struct Labels {
  Label input;
  Label output;

  bool operator==(const Labels&) const = default;
};

/// What may be done with one tag.
struct Rights {
  bool add = false;     ///< To a label: to read what the tag keeps secret, or to vouch with it.
  bool remove = false;  ///< From a label: to pass on what was read under it.
  bool delegate_add = false;
  bool delegate_remove = false;

  bool operator==(const Rights&) const = default;
};

/// Rights over a tag. One that a server has handed out is good for the service that got it, and for no other.
struct Privilege {
  std::string tag;
  Rights rights;
  std::string proof;  ///< Opaque bytes. Empty in a part that is being published.

  bool operator==(const Privilege&) const = default;
};

/// Labels that a client chooses, and the privileges that allow them where the configuration does not.
struct Clearance {
  Labels labels;
  std::vector<Privilege> privileges;
};

/// Top-level attributes under a label of their own. Whoever may read them also gets the privileges.
struct Part {
  std::string name;
  NameSet attributes;
  Label label;
  std::vector<Privilege> privileges;

  bool operator==(const Part&) const = default;
};

/// Makes an event a request: whoever receives it may answer once.
struct Invitation {
  std::chrono::milliseconds within = std::chrono::seconds(30);
  std::string reference;  ///< Comes back with the reply.
  /// Where the reply goes, if not back to the requester. The requester must be allowed to send there itself.
  std::string domain;
  std::string process;

  bool operator==(const Invitation&) const = default;
};

/// What a publisher asks for.
struct Marking {
  NameSet secrecy;         ///< Of the whole event, beside that of the output label.
  NameSet sender_secrecy;  ///< What it takes to learn who sent it.
  std::vector<Part> parts;
  std::vector<Privilege> proofs;  ///< The rights to delegate what the parts carry, unless the configuration gives them.
  Party to;                       ///< On a domain: its owner, to be sure, and one of its processes.
  std::optional<Invitation> invitation;

  bool operator==(const Marking&) const = default;
};

/// A part that somebody has added to an event in flight. Its attributes stand in the event as `$added.NAME`.
struct Addition {
  Party sender;
  Part part;
};

/// What the cluster says of an event, as far as its reader may know. No publisher can forge it.
struct Stamp {
  Party sender;
  Label label;
  std::vector<Part> parts;
  std::vector<Addition> additions;
  bool is_request = false;
  std::optional<std::string> answers;  ///< For a reply: the reference of the request.
};

/// Names an event that a connection has received, to answer it or to add to it. Zero names none.
enum class Receipt : std::uint64_t {};

}  // namespace streamhub
