#include "engine/host.hpp"

#include <algorithm>

namespace streamhub::engine {
namespace {

constexpr Window unlimited{SIZE_MAX, SIZE_MAX};

}  // namespace

std::optional<Duration> Host::Slice::next_cost() const {
  return handler && !paused ? inbox.next_cost(*handler, held == 0) : std::nullopt;
}

Host::Host(const Graph& graph, const HostOptions& options) : graph_(graph), options_(options) {
  const std::vector<SliceId> ids = graph.slices();
  slices_ = decltype(slices_)(ids.empty() ? 0 : static_cast<std::size_t>(ids.back().op) + 1);
  for (const SliceId id : ids) {
    Slice& slice = slices_[static_cast<std::size_t>(id.op)].emplace_back();
    slice.id = id;
    if (!graph.is_gateway(id.op)) slice.handler = graph[id.op].make_handler(id);
  }
}

void Host::send(SliceId gateway, Emitter& output, Time now) { route(at(gateway), output, now); }

std::vector<Delivery> Host::receive(SliceId gateway, Time now) {
  Slice& slice = at(gateway);
  Task all = slice.inbox.drain(now, slice.probe);
  give_credit(slice, all.receipts, now);
  return std::move(all.input);
}

bool Host::has_ready_task() {
  while (!ready_.empty() && !ready_.front()->next_cost()) {
    ready_.front()->listed = false;
    ready_.pop_front();
  }
  return !ready_.empty();
}

std::optional<Task> Host::start_task(Time now, Duration limit) {
  if (!has_ready_task() || ready_.front()->next_cost() > limit) return std::nullopt;
  Slice& slice = *ready_.front();
  ready_.pop_front();
  slice.listed = false;
  Task task = slice.inbox.start(*slice.handler, std::min(limit, options_.task_target), now, slice.probe);
  task.slice = slice.id;
  list_if_ready(slice);
  return task;
}

void Host::finish_task(Task task, Duration busy, Time now) {
  Slice& slice = at(task.slice);
  ++slice.probe.tasks;
  slice.probe.busy += busy;
  if (task.access == Access::write) slice.probe.holdings = slice.handler->holdings();
  slice.inbox.finish(std::move(task), busy);
  while (std::optional<Task> done = slice.inbox.release()) {
    route(slice, done->output, now);
    give_credit(slice, done->receipts, now);
  }
  list_if_ready(slice);
}

void Host::route(Slice& from, Emitter& output, Time now) {
  for (const auto& [routing, to, key, batch] : output.take()) {
    const std::uint16_t slices = graph_[to].slices;
    const SliceId keyed{to, static_cast<std::uint16_t>(key % slices)};
    if (routing == Emitter::Routing::control) {
      push(from, {keyed, Traffic::control}, batch, now);
      continue;
    }
    check(std::ranges::count(graph_[from.id.op].successors, to) > 0, "data follows the edges of the graph");
    if (routing == Emitter::Routing::broadcast) {
      for (std::uint16_t index = 0; index < slices; ++index) push(from, {{to, index}}, batch, now);
    } else {
      push(from, {routing == Emitter::Routing::anycast ? SliceId{to, least_busy(from, to)} : keyed}, batch, now);
    }
  }
}

std::uint16_t Host::least_busy(Slice& from, OperatorId to) {
  const std::uint16_t slices = graph_[to].slices;
  const auto load = [&](std::uint16_t index) { return from.links[{{to, index}}].unfinished(); };
  auto best = static_cast<std::uint16_t>(from.anycasts++ % slices);  // ties go round
  for (std::uint16_t index = 0; index < slices; ++index) {
    if (load(index) < load(best)) best = index;
  }
  return best;
}

void Host::push(Slice& from, Peer to, const BatchPtr& batch, Time now) {
  Link& link = from.links[to];
  const std::size_t bytes = batch->size_bytes();
  const std::size_t held_before = from.held++;
  link.push(batch, bytes);
  ++from.probe.batches_out;
  from.probe.bytes_out += bytes;
  transmit(from, to, link, now);
  if (from.held > held_before) ++from.probe.credit_stalls;
}

void Host::transmit(Slice& from, Peer to, Link& link, Time now) {
  Slice& receiver = at(to.slice);
  while (std::optional<Envelope> envelope = link.pop(to.traffic == Traffic::data ? options_.window : unlimited)) {
    --from.held;
    receiver.inbox.push({from.id, to.traffic}, std::move(*envelope), now);
  }
  list_if_ready(receiver);
}

void Host::give_credit(const Slice& receiver, const std::vector<Receipt>& receipts, Time now) {
  for (const auto& [sender, bytes] : receipts) {
    Slice& from = at(sender.slice);
    const Peer to{receiver.id, sender.traffic};
    Link& link = from.links.at(to);
    link.credit(bytes);
    transmit(from, to, link, now);
    list_if_ready(from);
  }
}

void Host::list_if_ready(Slice& slice) {
  if (slice.listed || !slice.next_cost()) return;
  slice.listed = true;
  ready_.push_back(&slice);
}

void Host::set_paused(SliceId slice, bool paused) {
  at(slice).paused = paused;
  list_if_ready(at(slice));
}

Position Host::position(SliceId slice) {
  check(!is_running(slice), "a running slice has no one position");
  Position position{at(slice).inbox.handled(), {}};
  for (const auto& [peer, link] : at(slice).links) position.sent[peer] = link.last_sent();
  return position;
}

void Host::restore(SliceId slice, SliceState state) {
  Slice& target = at(slice);
  check(target.probe.batches_in == 0, "only a slice that has handled nothing can be restored");
  target.handler = std::move(state.handler);
  target.inbox.handled() = std::move(state.position.handled);
  for (const auto& [peer, sequence] : state.position.sent) target.links.emplace(peer, Link(sequence));
}

Probe Host::probe(SliceId slice) const {
  Probe probe = at(slice).probe;
  probe.queued = at(slice).inbox.size();
  return probe;
}

}  // namespace streamhub::engine
