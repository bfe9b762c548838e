#include "operators/dccp/showing.hpp"

#include <algorithm>
#include <tuple>

#include "client/protocol/codec.hpp"
#include "common/packing.hpp"

namespace streamhub::operators {
namespace {

using security::Pass;
using security::Projection;
using security::Sight;

constexpr std::size_t frame_target = 128 * kibibyte;
constexpr ArchiveFormat kept_format{"provenance", 1};

}  // namespace

void Showing::begin(const EventBatch& events, std::shared_ptr<const security::Provenance> provenance,
                    security::Date now) {
  events_ = &events;
  arrived_ = now_ = now;
  earlier_findings_.clear();
  lost_.clear();
  shared_findings_.clear();
  projections_.clear();
  kept_.clear();
  // One publisher's batches mostly share a provenance, which is immutable.
  if (provenance == provenance_ && !has_privileges_) return;
  provenance_ = std::move(provenance);
  stamps_.clear();
  const auto carries = [](const Part& part) { return !part.privileges.empty(); };
  has_privileges_ = provenance_ && (std::ranges::any_of(provenance_->parts, carries) ||
                                    std::ranges::any_of(provenance_->amendments, carries, &security::Amendment::part));
}

void Showing::begin(const EventBatch& events, Kept kept, security::Date now) {
  begin(events, std::make_shared<security::Provenance>(std::move(kept.provenance)), now);
  arrived_ = kept.arrived;
  earlier_findings_ = std::move(kept.findings);
  lost_ = std::move(kept.lost);
}

const security::Provenance& Showing::provenance() const {
  static const security::Provenance anonymous;
  return provenance_ ? *provenance_ : anonymous;
}

Sight Showing::look(const Pass& pass, std::size_t event) {
  security::Occasion occasion{*events_,         event, arrived_, std::move(findings_ = earlier_findings_), &lost_,
                              &shared_findings_};
  const Sight sight = pass.look(provenance(), occasion);
  findings_ = std::move(occasion.findings);
  varies_ = occasion.was_read && !shared_findings_.are_all_alike();
  is_in_doubt_ = occasion.is_in_doubt;
  return sight;
}

Projection* Showing::projection(const Pass& pass, std::uint64_t hidden) {
  if (hidden == 0) return nullptr;
  for (auto& [parts, shown] : projections_) {
    if (parts == hidden) return &shown;
  }
  return &projections_
              .emplace_back(std::piecewise_construct, std::tuple(hidden),
                            std::forward_as_tuple(*events_, pass.attributes_in(hidden, provenance())))
              .second;
}

void Showing::show(const Share& share, const Pass& pass, bool is_stored, Audience& audience) {
  if (share.events.empty()) return;
  if (is_plain_for(pass)) {
    emit(share, {.sight = {arrived_}}, nullptr, audience);
    return;
  }
  const Sight sight = look(pass, share.events.front());
  if (!varies_ && sight.due == security::never) return;
  Projection* const shown = projection(pass, sight.hidden);
  const auto is_blank = [&](std::uint32_t event) { return shown->of(event).empty(); };
  if (varies_ || (shown != nullptr && shown->may_leave_nothing() && std::ranges::any_of(share.events, is_blank))) {
    show_by_event(share, pass, is_stored, audience);
  } else {
    emit(share, {.sight = sight, .findings = findings_}, shown, audience);
  }
}

void Showing::show_by_event(const Share& share, const Pass& pass, bool is_stored, Audience& audience) {
  samples_.clear();
  std::size_t run = 0;
  const auto flush = [&] {
    const Sample& sample = samples_[run];
    emit(narrowed_, {.sight = sample.sight, .findings = sample.findings}, projection(pass, sample.sight.hidden),
         audience);
    narrowed_.clear();
  };
  auto matches = share.subscriptions.begin();
  for (std::size_t index = 0; index < share.events.size(); ++index) {
    const auto its_matches = std::exchange(matches, matches + share.match_counts[index]);
    const std::size_t kind = sample_for(pass, share.events[index]);
    const Sight& sight = samples_[kind].sight;
    Projection* const shown = projection(pass, sight.hidden);
    if (sight.due == security::never || (shown != nullptr && shown->of(share.events[index]).empty())) continue;
    const bool is_kept = is_stored || sight.due > now_;
    if (kind != run &&
        (sight != samples_[run].sight || (is_kept && samples_[kind].findings != samples_[run].findings))) {
      flush();
      run = kind;
    }
    narrowed_.events.push_back(share.events[index]);
    narrowed_.match_counts.push_back(share.match_counts[index]);
    narrowed_.subscriptions.insert(narrowed_.subscriptions.end(), its_matches, matches);
  }
  flush();
}

std::size_t Showing::sample_for(const Pass& pass, std::size_t event) {
  for (std::size_t known = 0; known < samples_.size(); ++known) {
    if (shared_findings_.are_alike(samples_[known].event, event)) return known;
  }
  const Sight sight = look(pass, event);
  samples_.push_back({event, sight, findings_});
  return samples_.size() - 1;
}

void Showing::emit(const Share& share, Run run, Projection* shown, Audience& audience) {
  if (sizes_.size() < share.events.size()) {
    sizes_.resize(share.events.size());
    starts_.resize(share.events.size());
  }
  if (shown != nullptr) run.hidden = &shown->hidden();
  std::span<const std::uint32_t> events = share.events;
  std::span<const std::uint32_t> counts = share.match_counts;
  std::span<const Subscription> subscriptions = share.subscriptions;
  while (!events.empty()) {
    std::size_t taken = 0;
    std::size_t matches = 0;
    for (std::size_t bytes = 0; taken < events.size() && bytes + (matches * sizeof(Subscription)) < frame_target;
         ++taken) {
      const std::string_view event =
          shown != nullptr ? shown->of(events[taken]) : events_->event(events[taken]).bytes();
      starts_[taken] = event.data();
      bytes += sizes_[taken] = static_cast<std::uint32_t>(event.size());
      matches += counts[taken];
    }
    run.events = events.first(taken);
    run.notifications = {std::span(sizes_).first(taken), std::span(starts_).first(taken), counts.first(taken),
                         subscriptions.first(matches)};
    audience.take(run, *this);
    events = events.subspan(taken);
    counts = counts.subspan(taken);
    subscriptions = subscriptions.subspan(matches);
  }
}

std::string_view Showing::stamp(const Pass& pass, std::uint64_t hidden) {
  if (!provenance_) return {};
  const std::uint64_t publishers_parts = hidden >> security::most_parts;
  const bool names_sender = pass.may_know_sender(*provenance_);
  const std::string_view service = has_privileges_ ? std::string_view(pass.service()) : std::string_view();
  for (const Stamped& known : stamps_) {
    if (known.hidden == publishers_parts && known.names_sender == names_sender && known.service == service)
      return known.bytes;
  }
  stamps_.push_back(
      {publishers_parts, names_sender, std::string(service), protocol::encode_stamp(pass.stamp(*provenance_, hidden))});
  return stamps_.back().bytes;
}

std::string_view Showing::kept(const Run& run) {
  if (kept_.empty() || kept_hidden_ != run.hidden || !std::ranges::equal(kept_findings_, run.findings)) {
    kept_findings_.assign(run.findings.begin(), run.findings.end());
    kept_hidden_ = run.hidden;
    Kept record{provenance(), arrived_, kept_findings_, lost_};
    if (run.hidden != nullptr) unite(record.lost, *run.hidden);
    kept_ = to_archive(kept_format, record);
  }
  return kept_;
}

Result<Kept> decode_kept(std::string_view bytes) { return from_archive<Kept>(kept_format, bytes); }

}  // namespace streamhub::operators
