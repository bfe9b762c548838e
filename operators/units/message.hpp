#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "security/pass.hpp"
#include "security/projection.hpp"

namespace streamhub::operators::units {

/// What one unit gets of one event.
struct View {
  [[nodiscard]] bool exists() const { return !bytes.empty(); }
  [[nodiscard]] bool hides(std::string_view name) const {
    return projection != nullptr && projection->hidden().contains(name);
  }

  security::Sight sight;
  std::string_view bytes;  ///< Empty if it does not exist for the unit. They last as long as the message.
  security::Projection* projection = nullptr;  ///< If anything is hidden.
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

  /// A bit for each of its publisher's parts that has the attribute.
  [[nodiscard]] std::uint32_t parts_with(std::string_view attribute) const;

  /// All that it takes to read the event and those parts.
  [[nodiscard]] Label label_of(std::uint32_t parts) const;

 private:
  /// Each is encoded once.
  security::Projection& projection(const security::Pass& pass, std::uint64_t hidden) const;

  Contents contents_;
  EventBatch events_;
  mutable std::list<std::pair<std::uint64_t, security::Projection>> projections_;  // and the parts first hidden by each
};

using MessagePtr = std::shared_ptr<const Message>;

}  // namespace streamhub::operators::units
