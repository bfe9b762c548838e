#include "tests/simulation/clients.hpp"

#include <algorithm>

namespace streamhub::simulation {

using Kind = protocol::Change::Kind;

void SimulatedClient::connect(MemberProcess& dccp) {
  dccp_ = &dccp;
  connection_ =
      dccp.connect({[this](protocol::ServerMessage& message) { on_message(message); }, [this] { dccp_ = nullptr; }});
  send(protocol::Hello{.session = session_, .channel = std::string(channel_names.at(channel_))});
  on_connected();
}

void SimulatedClient::disconnect() {
  if (dccp_ != nullptr) dccp_->disconnect(connection_);
}

Publisher::Publisher(World& world, History& history, std::size_t channel, std::size_t lanes)
    : SimulatedClient(world, history, channel), lanes_(lanes) {
  for (Lane& lane : lanes_) lane.stream = history.next_moment();
}

void Publisher::publish_some() {
  const std::size_t number = world().below(lanes_.size());
  Lane& lane = lanes_[number];
  const std::size_t first = lane.publications.size();
  for (std::uint64_t count = 1 + world().below(3); count > 0; --count) {
    lane.publications.push_back(history().publications.size());
    history().publications.push_back(
        {channel(), lane.stream, lane.publications.size(), world().below(x_range), history().next_moment()});
  }
  send_from(number, first);
}

void Publisher::send_from(std::size_t lane, std::size_t first) {
  protocol::Publish frame{static_cast<protocol::Lane>(lane), first + 1};
  for (const std::size_t index : std::span(lanes_[lane].publications).subspan(first)) {
    const Event event{{"index", index}, {"x", history().publications[index].x}};
    frame.events += event.view().bytes();
    frame.sizes.push_back(static_cast<std::uint32_t>(event.view().bytes().size()));
  }
  if (!frame.sizes.empty()) send(frame);
}

void Publisher::on_connected() {
  for (std::size_t number = 0; number < lanes_.size(); ++number) {
    const Lane& lane = lanes_[number];
    for (const std::size_t index : std::span(lane.publications).subspan(lane.acknowledged))
      history().publications[index].resent = true;
    send_from(number, lane.acknowledged);
  }
}

void Publisher::on_message(protocol::ServerMessage& message) {
  const auto* const acknowledge = std::get_if<protocol::Acknowledge>(&message);
  if (acknowledge == nullptr) return;
  Lane& lane = lanes_.at(static_cast<std::size_t>(acknowledge->lane));
  for (; lane.acknowledged < acknowledge->sequence; ++lane.acknowledged) {
    history().publications[lane.publications.at(lane.acknowledged)].acknowledged = history().next_moment();
  }
}

bool Publisher::is_settled() const {
  return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.acknowledged == lane.publications.size(); });
}

Subscriber::Subscriber(World& world, History& history, std::size_t channel)
    : SimulatedClient(world, history, channel), record_(history.subscribers.emplace_back()) {
  record_.channel = channel;
}

void Subscriber::change(std::size_t count, bool only_subscribe) {
  protocol::Changes request{history().next_moment(), {}};
  for (; count > 0; --count) {
    const Kind kind = only_subscribe || live_.empty() ? Kind::subscribe : static_cast<Kind>(world().below(3));
    const auto number =
        kind == Kind::subscribe ? static_cast<std::uint32_t>(record_.subscriptions.size() + 1) : world().pick(live_);
    if (kind == Kind::unsubscribe) {
      add_change(request, {kind, Subscription{number}}, {});
      continue;
    }
    const std::uint64_t least = world().below(x_range);
    const std::uint64_t most = least + world().below(only_subscribe ? 2 : x_range);
    add_change(request, {kind, Subscription{number}, fmt::format("x BETWEEN {} AND {}", least, most)}, {least, most});
  }
  send(request);
}

void Subscriber::subscribe_to_every(std::uint64_t count) {
  record_.every = count;
  protocol::Changes request{history().next_moment(), {}};
  add_change(request, {Kind::subscribe, Subscription{1}, fmt::format("x >= 0 EVERY {}", count)}, {0, x_range});
  send(request);
}

void Subscriber::add_change(protocol::Changes& request, protocol::Change change, History::Version version) {
  const auto number = static_cast<std::uint32_t>(change.subscription);
  std::vector<History::Version>& versions = record_.subscriptions[number];
  if (versions.empty()) versions.emplace_back();
  requests_[request.request].emplace_back(number, versions.size());
  versions.push_back({version.least, version.most, request.request, History::never});
  if (change.kind == Kind::unsubscribe) {
    live_.erase(number);
  } else {
    live_.insert(number);
  }
  request.changes.push_back(std::move(change));
}

void Subscriber::on_message(protocol::ServerMessage& message) {
  if (const auto* notify = std::get_if<protocol::Notify>(&message)) record(*notify);
  const auto* const changed = std::get_if<protocol::Changed>(&message);
  if (changed == nullptr) return;
  check(changed->refusals.empty(), "no change is refused");
  for (const auto& [number, version] : requests_.at(changed->request)) {
    record_.subscriptions[number][version].acknowledged = history().next_moment();
  }
  requests_.erase(changed->request);
}

void Subscriber::record(const protocol::Notify& notify) {
  std::string_view events = notify.events;
  auto subscription = notify.subscriptions.begin();
  for (std::size_t index = 0; index < notify.sizes.size(); events.remove_prefix(notify.sizes[index++])) {
    const auto publication =
        static_cast<std::size_t>(EventView(events.substr(0, notify.sizes[index]))["index"].integer());
    History::Notification& seen =
        record_.notifications.emplace_back(History::Notification{publication, {}, history().next_moment()});
    for (std::uint32_t count = 0; count < notify.match_counts[index]; ++count) {
      check(seen.matched.insert(static_cast<std::uint32_t>(*subscription++)).second,
            "a notification names a subscription once");
    }
  }
}

}  // namespace streamhub::simulation
