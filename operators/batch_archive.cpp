#include "operators/batch_archive.hpp"

namespace streamhub::operators {

void save_ticket(OutputArchive& archive, Ticket ticket) { archive << ticket.dccp << ticket.number; }

Ticket load_ticket(InputArchive& archive) { return {load<std::uint16_t>(archive), load<std::uint64_t>(archive)}; }

void save_batch(OutputArchive& archive, const Publications& batch) {
  save_ticket(archive, batch.ticket);
  archive << batch.channel << batch.session.first << batch.session.second << static_cast<std::uint32_t>(batch.lane)
          << batch.first_sequence;
  std::string bytes;
  for (std::size_t event = 0; event < batch.events.size(); ++event) bytes += batch.events.event(event).bytes();
  archive << bytes;
  for (std::size_t event = 0; event < batch.events.size(); ++event) {
    archive << static_cast<std::uint32_t>(batch.events.event(event).bytes().size());
  }
}

Result<> load_batch(InputArchive& archive, Publications& batch) {
  batch.ticket = load_ticket(archive);
  archive >> batch.channel >> batch.session.first >> batch.session.second;
  batch.lane = Lane{load<std::uint32_t>(archive)};
  archive >> batch.first_sequence;
  batch.storage = std::make_shared<std::string>(load<std::string>(archive));
  for (std::string_view rest = *batch.storage; !rest.empty();) {
    const std::string_view event = rest.substr(0, load<std::uint32_t>(archive));
    STREAMHUB_TRY(batch.add(event, Limits::widest()));
    rest.remove_prefix(event.size());
  }
  return {};
}

void save_batch(OutputArchive& archive, const PartialMatches& batch) {
  save_ticket(archive, batch.ticket);
  archive << std::uint64_t{batch.matches.size()};
  for (std::size_t event = 0; event < batch.matches.size(); ++event) {
    const std::span<const SubscriptionId> ids = batch.matches[event];
    archive << std::uint64_t{ids.size()};
    archive.save_binary(ids.data(), ids.size_bytes());
  }
  archive << static_cast<bool>(batch.publications);
  if (batch.publications) save_batch(archive, *batch.publications);
}

Result<> load_batch(InputArchive& archive, PartialMatches& batch) {
  batch.ticket = load_ticket(archive);
  for (auto events = load<std::uint64_t>(archive); events > 0; --events) {
    const auto ids = load<std::uint64_t>(archive);
    archive.load_binary(batch.matches.extend(ids), ids * sizeof(SubscriptionId));
    batch.matches.end_event();
  }
  if (!load<bool>(archive)) return {};
  auto publications = std::make_shared<Publications>();
  batch.publications = publications;
  return load_batch(archive, *publications);
}

}  // namespace streamhub::operators
