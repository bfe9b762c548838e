#include "operators/exit_point/exit_point.hpp"

#include <algorithm>

#include "operators/batch_archive.hpp"
#include "operators/subscription_id.hpp"

namespace streamhub::operators {

void ExitPoint::write(std::span<const engine::Delivery> run, engine::Emitter& out) {
  Acknowledged acknowledged;
  for (const engine::Delivery& delivery : run) {
    if (const auto* part = delivery.as<PartialMatches>()) {
      Parts& parts = joining_[part->ticket];
      parts.push_back(delivery.share<PartialMatches>());
      if (parts.size() < topology_.slices().m) continue;
      dispatched_[part->ticket] = dispatch(parts, out);
      joining_.erase(part->ticket);
      acknowledge_if_confirmed(part->ticket, acknowledged);
    } else {
      for (const Ticket ticket : delivery.as<Confirmations>()->items) {
        --dispatched_.at(ticket).unconfirmed;
        acknowledge_if_confirmed(ticket, acknowledged);
      }
    }
  }
  for (auto& [dccp, batch] : acknowledged) out.send_control({Topology::dccp, dccp}, std::move(batch));
}

ExitPoint::Dispatched ExitPoint::dispatch(const Parts& parts, engine::Emitter& out) const {
  Dispatched dispatched;
  std::shared_ptr<const Publications> publications;
  std::vector<const filter::Matches*> found;
  for (const auto& part : parts) {
    if (part->publications) publications = part->publications;
    if (!part->matches.all().empty()) found.push_back(&part->matches);
    dispatched.matches += part->matches.all().size();
  }
  if (found.empty()) return dispatched;

  std::vector<filter::Matches> shares(topology_.dccps());
  for (filter::Matches& share : shares) share.reserve(publications->events.size(), dispatched.matches / shares.size());
  for (std::size_t event = 0; event < publications->events.size(); ++event) {
    for (const filter::Matches* matches : found) {
      const std::span<const SubscriptionId> ids = (*matches)[event];
      if (shares.size() == 1) {
        std::ranges::copy(ids, shares.front().extend(ids.size()));
      } else {
        for (const SubscriptionId id : ids) shares[IdParts::of(id).dccp].add(id);
      }
    }
    for (filter::Matches& share : shares) share.end_event();
  }

  for (std::size_t dccp = 0; dccp < shares.size(); ++dccp) {
    if (shares[dccp].all().empty()) continue;
    auto notifications = std::make_shared<Notifications>();
    notifications->publications = publications;
    notifications->matches = std::move(shares[dccp]);
    out.unicast(Topology::dccp, dccp, std::move(notifications));
    ++dispatched.unconfirmed;
  }
  return dispatched;
}

void ExitPoint::acknowledge_if_confirmed(Ticket ticket, Acknowledged& acknowledged) {
  const auto entry = dispatched_.find(ticket);
  if (entry->second.unconfirmed > 0) return;
  std::shared_ptr<Acknowledgements>& batch = acknowledged[ticket.dccp];
  if (!batch) batch = std::make_shared<Acknowledgements>();
  batch->items.push_back({ticket.number, entry->second.matches});
  dispatched_.erase(entry);
}

void ExitPoint::save(OutputArchive& archive) const {
  archive << std::uint64_t{dispatched_.size()};
  for (const auto& [ticket, dispatched] : dispatched_) {
    save_ticket(archive, ticket);
    archive << dispatched.unconfirmed << dispatched.matches;
  }
  archive << std::uint64_t{joining_.size()};
  for (const auto& [ticket, parts] : joining_) {
    archive << std::uint64_t{parts.size()};
    for (const auto& part : parts) save_batch(archive, *part);
  }
}

Result<> ExitPoint::load(InputArchive& archive) {
  const auto number = [&] { return streamhub::load<std::uint64_t>(archive); };
  for (auto count = number(); count > 0; --count) {
    const Ticket ticket = load_ticket(archive);
    dispatched_[ticket] = {number(), number()};
  }
  for (auto joins = number(); joins > 0; --joins) {
    for (auto parts = number(); parts > 0; --parts) {
      auto part = std::make_shared<PartialMatches>();
      STREAMHUB_TRY(load_batch(archive, *part));
      joining_[part->ticket].push_back(part);
    }
  }
  return {};
}

}  // namespace streamhub::operators
