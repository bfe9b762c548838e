#include "tools/server/member.hpp"

#include <algorithm>

#include "libfilter/event/event.hpp"
#include "operators/batch_archive.hpp"
#include "tools/server/operator_command.hpp"
#include "tools/server/status.hpp"

namespace streamhub::tools {
namespace {

using manager::Plan;
using manager::Role;

/// A thousand clients a second, each of which then waits a random moment.
constexpr std::size_t clients_sent_away_per_tick = 100;

engine::Membership membership_in(const Plan& plan) { return {plan.cluster, plan.layout.generation}; }

std::vector<std::string> client_addresses(const Plan& plan) {
  std::vector<std::string> addresses;
  for (const auto& [host, member] : plan.members) {
    if (member.profile.role == Role::gateway && !member.draining) addresses.push_back(member.profile.client_address);
  }
  return addresses;
}

/// Whether a worker that is leaving has handed over all that it can.
bool has_nothing_to_wait_for(const Plan& plan, engine::HostId self) {
  const bool is_moving = std::ranges::any_of(
      plan.layout.moves, [&](const engine::Move& move) { return move.source == self || move.target == self; });
  const bool has_successor = std::ranges::any_of(plan.members, [](const auto& other) {
    return other.second.profile.role == Role::worker && !other.second.leaving;
  });
  return plan.members.at(self).leaving && !is_moving && (plan.slices_on(self).empty() || !has_successor);
}

}  // namespace

Member::Stage::Stage(const Member& member, const Plan& plan, engine::HostId id)
    : membership(membership_in(plan)),
      host(member.blueprint_.graph, id, plan.layout.routes, member.options_),
      mover(host, member.blueprint_.graph, member.blueprint_.config.migration),
      mesh(member.ports_.peers, member.blueprint_.graph, operators::batch_codec(), membership, id,
           member.blueprint_.config.manager.coordination.patience()) {
  if (member.agent_.profile().role != Role::gateway) return;
  dccp = std::make_unique<operators::Dccp>(plan.slices_on(id).at(0).index, member.blueprint_.topology,
                                           member.blueprint_.config.dccp, member.ports_.make_spill);
}

Member::Member(const Blueprint& blueprint, const manager::Profile& profile, Ports ports,
               const engine::HostOptions& options)
    : blueprint_(blueprint),
      ports_(std::move(ports)),
      options_(options),
      agent_(ports_.store, ports_.uplink, {profile, blueprint.topology.settings()},
             blueprint.config.manager.coordination) {}

bool Member::is_due_to_restart() const {
  const std::optional<Plan>& plan = agent_.plan();
  if (!plan || (stage_ && stage_->plan_version == plan->version && stage_->membership == membership_in(*plan)))
    return false;
  const std::optional<engine::HostId> id = plan->find(agent_.profile().incarnation);
  return stage_ ? id != stage_->host.id() || stage_->membership != membership_in(*plan) : id.has_value();
}

void Member::restart() {
  stage_.reset();
  const std::optional<Plan>& plan = agent_.plan();
  const std::optional<engine::HostId> id = plan ? plan->find(agent_.profile().incarnation) : std::nullopt;
  if (!plan || !id) return;
  stage_ = std::make_unique<Stage>(*this, *plan, *id);
  report_ = {.host = *id, .generation = plan->layout.generation, .leaving = report_.leaving};
}

void Member::take_in(Time now) {
  const std::optional<Plan>& plan = agent_.plan();
  if (!stage_ || !plan) return;
  Stage& stage = *stage_;
  if (std::exchange(stage.plan_version, plan->version) != plan->version) follow(stage, *plan, now);
  for (engine::Parcel& parcel : stage.mesh.take_received()) stage.mover.accept(std::move(parcel), now);
  if (stage.dccp) exchange(stage, *stage.dccp, now);
}

void Member::follow(Stage& stage, const Plan& plan, Time now) {
  stage.mesh.follow(plan.layout);
  stage.mover.follow(plan.layout, now);
  if (!stage.dccp) return;
  stage.dccp->set_servers(client_addresses(plan));
  if (plan.members.at(stage.host.id()).draining) leave();
}

void Member::exchange(Stage& stage, operators::Dccp& dccp, Time now) {
  for (const engine::Delivery& delivery : stage.host.receive(dccp.slice(), now)) dccp.deliver(delivery, now);
  engine::Emitter out;
  dccp.emit_control(out);
  stage.host.send(dccp.slice(), out, now);
  while (stage.host.has_credit(dccp.slice()) && dccp.emit_data(out)) stage.host.send(dccp.slice(), out, now);
  answer_inquiries(stage, dccp);

  if (dccp.has_left() && stage.farewell == Stage::Farewell::unsaid) {
    stage.farewell = Stage::Farewell::said;
    stage.mover.when_all_is_received([&stage] { stage.farewell = Stage::Farewell::heard; });
  }
}

void Member::answer_inquiries(Stage& stage, operators::Dccp& dccp) {
  for (const manager::Response& response : agent_.take_responses()) {
    const auto asked = stage.inquiries.extract(response.number);
    if (asked) dccp.answer(asked.mapped(), to_json(response, asked.mapped().request.command.empty()));
  }
  for (operators::Dccp::Inquiry& inquiry : dccp.take_inquiries()) {
    if (auto command = parse_operator_command(inquiry.request.command)) {
      stage.inquiries[agent_.request(std::move(*command))] = std::move(inquiry);
    } else {
      dccp.answer(inquiry, command.error());
    }
  }
}

Result<std::string> Member::to_json(const manager::Response& response, bool is_status) const {
  if (const auto* overview = std::get_if<manager::Overview>(&response.outcome))
    return status_json(*overview, blueprint_);
  if (const auto* move = std::get_if<engine::MoveId>(&response.outcome)) {
    return Event{{"move", static_cast<std::uint64_t>(*move)}}.view().json();
  }
  if (!is_status) return std::get<Error>(response.outcome);
  // Without a manager, what this DCCP knows is better than nothing.
  return status_json({.plan = agent_.plan().value_or(Plan()), .readings = {{report_.host, {report_, usage()}}}},
                     blueprint_);
}

void Member::give_out() {
  if (stage_) {
    std::ranges::move(stage_->host.take_mail(), std::back_inserter(stage_->mail));
    report_.moves = stage_->mover.progress();
    if (const std::optional<Error>& fault = stage_->mesh.fault()) report_.fault = fault->message;
    report_.finished = report_.finished || (report_.leaving && has_finished(*stage_));
  }
  agent_.report(report_, [this] { return usage(); });
}

void Member::flush() {
  if (stage_) stage_->mesh.send(std::exchange(stage_->mail, {}));
}

bool Member::has_work() const {
  const operators::Dccp* const dccp = stage_ ? stage_->dccp.get() : nullptr;
  return dccp != nullptr &&
         (dccp->has_control() || dccp->has_inquiries() || (dccp->has_data() && stage_->host.has_credit(dccp->slice())));
}

void Member::tick(Time now) {
  agent_.tick();
  ticks_without_manager_ = agent_.manager().empty() ? ticks_without_manager_ + 1 : 0;
  if (report_.leaving) ++ticks_leaving_;
  if (!stage_) return;
  stage_->mesh.tick();
  report_.unreachable = stage_->mesh.unreachable();
  stage_->mover.tick(now);
  operators::Dccp* const dccp = stage_->dccp.get();
  if (dccp == nullptr) return;
  if (now >= stage_->next_dccp_tick) {
    stage_->next_dccp_tick = now + dccp->tick_interval() - manager::tick_interval;
    dccp->tick(now);
  }
  if (report_.leaving) dccp->send_away(clients_sent_away_per_tick);
  if (report_.leaving && ticks_leaving_ * manager::tick_interval > blueprint_.config.drain_timeout) dccp->expire_all();
}

bool Member::has_finished(const Stage& stage) const {
  if (stage.dccp) return stage.farewell == Stage::Farewell::heard;
  const std::optional<Plan>& plan = agent_.plan();
  return plan && has_nothing_to_wait_for(*plan, stage.host.id());
}

bool Member::is_done() const {
  if (!report_.leaving) return false;
  const int patience = blueprint_.config.manager.coordination.patience();
  const bool is_alone = std::min(ticks_without_manager_, ticks_leaving_) > 2 * patience;
  return !stage_ || (is_alone && !is_needed(*stage_)) || is_overdue();
}

bool Member::is_overdue() const { return ticks_leaving_ * manager::tick_interval > blueprint_.config.leave_timeout; }

/// Whether it is worth waiting for a manager. Even a DCCP that has finished must, or it is taken for dead.
bool Member::is_needed(const Stage& stage) const {
  const std::optional<Plan>& plan = agent_.plan();
  if (!plan) return false;
  const Role served = stage.dccp ? Role::worker : Role::gateway;
  const bool has_partner = std::ranges::any_of(plan->members, [&](const auto& other) {
    return other.second.profile.role == served && !report_.unreachable.contains(other.first);
  });
  if (stage.dccp) return has_partner || stage.dccp->counters().connections > 0;
  return has_partner && (!plan->slices_on(stage.host.id()).empty() || !report_.moves.empty());
}

bool Member::is_ready() const {
  const std::optional<Plan>& plan = agent_.plan();
  return stage_ && plan && !is_due_to_restart() && (!stage_->dccp || plan->is_placed(blueprint_.graph));
}

manager::Usage Member::usage() const {
  manager::Usage usage = ports_.measure();
  if (!stage_) return usage;
  const engine::MeshCounters& mesh = stage_->mesh.counters();
  usage.network_bytes = mesh.bytes_sent + mesh.bytes_received;
  usage.slices = stage_->host.probes();
  if (stage_->dccp) usage.counters = named_counters(stage_->dccp->counters());
  usage.counters["link_resets"] = mesh.resets;
  return usage;
}

}  // namespace streamhub::tools
