#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.hpp"
#include "security/pass.hpp"
#include "security/projection.hpp"

namespace streamhub::operators::units {

constexpr std::size_t most_hidden_bytes = 4 * kibibyte;

class Message;
using MessagePtr = std::shared_ptr<const Message>;

/// An event without some of its parts.
struct Excerpt {
  Excerpt(const EventBatch& events, NameSet hidden) : projection(events, std::move(hidden)) {}

  security::Projection projection;
  MessagePtr stripped;  ///< What is left as a message of its own, once a unit has kept that.
};

/// What one unit gets of one event. It must not outlive the message.
struct View {
  [[nodiscard]] bool exists() const { return !bytes.empty(); }
  [[nodiscard]] bool hides(std::string_view name) const {
    return excerpt && excerpt->projection.hidden().contains(name);
  }

  security::Sight sight;
  std::string_view bytes;            ///< Empty if it does not exist for the unit.
  std::shared_ptr<Excerpt> excerpt;  ///< If anything is hidden.
};

/// One event, shared by all units of a slice that it reaches. It is for the slice's thread.
class Message {
 public:
  struct Contents {
    std::string channel;
    std::string bytes;
    std::shared_ptr<const security::Provenance> provenance;  ///< Null if it is anonymous.
    security::Date arrived{};
    NameSet lost;  ///< Hidden attributes that it has been stripped of.
  };

  static Result<std::shared_ptr<const Message>> make(Contents contents, const Limits& limits = Limits::widest());
  explicit Message(Contents contents) : contents_(std::move(contents)) {}

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] const std::string& channel() const { return contents_.channel; }
  [[nodiscard]] const security::Provenance& provenance() const;

  /// A batch of this one event.
  [[nodiscard]] const EventBatch& events() const { return events_; }

  [[nodiscard]] View view(const security::Pass& pass) const;

  /// Whether so much is hidden from a reader that it may not carry that along, since it cannot be charged for it.
  [[nodiscard]] bool hides_much(const View& view) const {
    return contents_.bytes.size() > view.bytes.size() + most_hidden_bytes;
  }

  /// Only what the view shows, of which some must be hidden.
  [[nodiscard]] MessagePtr stripped_to(const View& view) const;

  /// A bit for each of its publisher's parts that has the attribute.
  [[nodiscard]] std::uint32_t parts_with(std::string_view attribute) const;

  /// All that it takes to read the event and those parts.
  [[nodiscard]] Label label_of(std::uint32_t parts) const;

 private:
  struct Known {
    std::uint64_t hidden = 0;
    std::weak_ptr<const security::Rules> rules;
    std::shared_ptr<Excerpt> excerpt;
  };

  std::shared_ptr<Excerpt> excerpt_without(std::uint64_t hidden, const security::Pass& pass) const;

  Contents contents_;
  EventBatch events_;
  mutable std::vector<Known> excerpts_;  // the latest few
};

}  // namespace streamhub::operators::units
