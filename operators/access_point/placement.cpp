#include "operators/access_point/placement.hpp"

#include "libcluster/hash.hpp"
#include "operators/topology.hpp"

namespace streamhub::operators {

engine::SliceId placer_of(std::string_view channel) {
  return {Topology::ap, static_cast<std::uint16_t>(cluster::fingerprint(channel))};
}

void report_refusals(const Changes& batch, const ChangeResults& results, engine::Emitter& out) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < batch.changes.size(); ++index) {
    if (!batch.changes[index].partition && results.items[index].refusal) ++count;
  }
  if (count == 0) return;
  auto refusals = std::make_shared<Refusals>();
  refusals->channel = batch.channel;
  refusals->count = count;
  out.send_control(placer_of(batch.channel), std::move(refusals));
}

}  // namespace streamhub::operators
