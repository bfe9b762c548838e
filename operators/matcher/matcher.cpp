#include "operators/matcher/matcher.hpp"

#include "common/archive.hpp"
#include "operators/access_point/placement.hpp"
#include "operators/topology.hpp"

namespace streamhub::operators {
namespace {

Result<> apply(const Change& change, filter::Library& library) {
  if (!change.filter) {
    library.remove(change.id);
    return {};
  }
  return library.contains(change.id) ? library.replace(change.id, *change.filter)
                                     : library.add(change.id, *change.filter);
}

}  // namespace

engine::Access Matcher::access(const engine::Delivery& delivery) const {
  return delivery.as<Publications>() != nullptr ? engine::Access::read : engine::Access::write;
}

void Matcher::read(std::span<const engine::Delivery> run, engine::Emitter& out) const {
  for (const engine::Delivery& delivery : run) {
    const Publications& publications = *delivery.as<Publications>();
    auto found = std::make_shared<PartialMatches>();
    found->ticket = publications.ticket;
    if (partition_ == 0) found->publications = delivery.share<Publications>();
    if (const auto channel = channels_.find(publications.channel); channel != channels_.end()) {
      found->matches.reserve(publications.events.size(), 0);
      channel->second->match(publications.events, found->matches);
    }
    out.unicast(Topology::ep, static_cast<std::uint64_t>(publications.lane), std::move(found));
  }
}

void Matcher::write(std::span<const engine::Delivery> run, engine::Emitter& out) {
  for (const engine::Delivery& delivery : run) {
    const Changes& batch = *delivery.as<Changes>();
    filter::Library& library = library_of(batch.channel);
    auto results = std::make_shared<ChangeResults>();
    for (const Change& change : batch.changes) {
      results->items.push_back({batch.ticket.number, change.id, partition_, apply(change, library)});
    }
    if (library.size() == 0) channels_.erase(batch.channel);
    report_refusals(batch, *results, out);
    out.send_control({Topology::dccp, batch.ticket.dccp}, std::move(results));
  }
}

filter::Library& Matcher::library_of(const std::string& channel) {
  std::unique_ptr<filter::Library>& library = channels_[channel];
  if (!library) library = filter::make_library(library_, limits_).value();
  return *library;
}

void Matcher::save(OutputArchive& archive) const {
  archive << std::uint64_t{channels_.size()};
  for (const auto& [channel, library] : channels_) archive << channel << library->snapshot();
}

Result<> Matcher::load(InputArchive& archive) {
  for (auto count = streamhub::load<std::uint64_t>(archive); count > 0; --count) {
    filter::Library& library = library_of(streamhub::load<std::string>(archive));
    STREAMHUB_TRY(library.restore(streamhub::load<std::string>(archive)));
  }
  return {};
}

std::size_t Matcher::subscriptions() const {
  std::size_t total = 0;
  for (const auto& [channel, library] : channels_) total += library->size();
  return total;
}

}  // namespace streamhub::operators
