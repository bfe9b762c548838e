#include "operators/units/outbox.hpp"

namespace streamhub::operators::units {
namespace {

constexpr std::size_t most_events = 256;
constexpr std::size_t most_bytes = 256 * kibibyte;

}  // namespace

Lane Outbox::lane_of(std::string_view channel) const {
  return Lane{(static_cast<std::uint32_t>(topology_.m_of(channel)) * protocol::most_lanes) + slice_};
}

void Outbox::add(const Message& message, std::uint64_t tenancy) {
  const Message::Contents& contents = message.contents();
  std::uint64_t& ticket = open_[contents.channel];
  Batch* batch = ticket == 0 ? nullptr : &state_.batches.at(ticket);
  if (batch == nullptr || batch->provenance != contents.provenance || batch->charges.size() == most_events ||
      batch->events.size() > most_bytes) {
    ticket = ++state_.last_ticket;
    batch =
        &state_.batches
             .emplace_hint(state_.batches.end(), ticket, Batch{contents.channel, contents.provenance, contents.arrived})
             ->second;
  }
  batch->events += contents.bytes;
  batch->charges.push_back({tenancy, static_cast<std::uint32_t>(contents.bytes.size())});
}

std::vector<Outbox::Charge> Outbox::acknowledge(std::uint64_t ticket) {
  auto batch = state_.batches.extract(ticket);
  return batch ? std::move(batch.mapped().charges) : std::vector<Charge>();
}

void Outbox::flush(engine::Emitter& out, security::Date now) {
  open_.clear();
  if (!state_.is_admitted) return;
  for (auto next = state_.batches.upper_bound(state_.last_sent); next != state_.batches.end(); ++next) {
    auto& [ticket, batch] = *next;
    auto publications = std::make_shared<Publications>();
    publications->ticket = {Topology::origin_of_units(slice_), ticket};
    publications->channel = batch.channel;
    publications->session = state_.session;
    publications->lane = lane_of(batch.channel);
    if (ticket <= state_.last_ever_sent) {
      publications->resend_age = now - batch.date;
    } else {
      std::uint64_t& last = state_.last_sequences[publications->lane];
      batch.first_sequence = std::exchange(last, last + batch.charges.size()) + 1;
    }
    publications->first_sequence = batch.first_sequence;
    publications->provenance = batch.provenance;
    publications->storage = std::make_shared<std::string>(batch.events);
    std::string_view rest = *publications->storage;
    for (const Charge& charge : batch.charges)
      publications->add(std::exchange(rest, rest.substr(charge.bytes)).substr(0, charge.bytes), Limits::widest())
          .value();
    const auto ap = static_cast<std::uint16_t>(static_cast<std::uint32_t>(publications->lane) % topology_.slices().ap);
    out.send_control({Topology::ap, ap}, std::move(publications));
  }
  state_.last_sent = state_.last_ever_sent = state_.last_ticket;
}

void Outbox::rewind() {
  state_.last_sent = 0;
  state_.is_admitted = false;
}

}  // namespace streamhub::operators::units
