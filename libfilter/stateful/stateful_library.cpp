#include "libfilter/stateful/stateful_library.hpp"

#include "common/archive.hpp"
#include "libfilter/language/parser.hpp"
#include "libfilter/stateful/stateful_filter.hpp"

namespace streamhub::filter {
namespace {

/// Wraps the inner library's snapshot. Without stateful filters, that one is the whole snapshot.
constexpr ArchiveFormat snapshot_format{"stateful filter snapshot", 1};

}  // namespace

StatefulLibrary::StatefulLibrary(std::unique_ptr<LanguageLibrary> inner, const Limits& limits)
    : inner_(std::move(inner)), limits_(limits) {
  if (limits_.state.account == nullptr) limits_.state.account = &own_account_;
}

StatefulLibrary::~StatefulLibrary() = default;

Result<> StatefulLibrary::add(SubscriptionId id, std::string_view filter) {
  return apply(&LanguageLibrary::add, id, filter);
}

Result<> StatefulLibrary::replace(SubscriptionId id, std::string_view filter) {
  return apply(&LanguageLibrary::replace, id, filter);
}

Result<> StatefulLibrary::apply(Change change, SubscriptionId id, std::string_view filter) {
  auto parsed = parse_filter(filter, limits_);
  if (!parsed) return parsed.error();
  std::unique_ptr<StatefulFilter> stateful;
  if (parsed->stateful) {
    const auto old = filters_.find(id);
    auto admitted = StatefulFilter::make(filter, std::move(*parsed->stateful), limits_.state,
                                         old != filters_.end() ? old->second.get() : nullptr);
    if (!admitted) return admitted.error();
    stateful = std::move(*admitted);
  }
  STREAMHUB_TRY((*inner_.*change)(id, filter, std::move(parsed->gate)));
  if (is_stateful()) filters_.erase(id);
  if (stateful) filters_.emplace(id, std::move(stateful));
  return {};
}

bool StatefulLibrary::remove(SubscriptionId id) {
  if (is_stateful()) filters_.erase(id);
  return inner_->remove(id);
}

template <typename Decide>
void StatefulLibrary::match_with(const EventBatch& events, Matches& matches, Decide decide) const {
  if (!is_stateful()) {
    inner_->match(events, matches);
    return;
  }
  Matches candidates;
  inner_->match(events, candidates);
  for (std::size_t event = 0; event < events.size(); ++event) {
    for (const SubscriptionId id : candidates[event]) {
      const auto stateful = filters_.find(id);
      if (stateful == filters_.end() || decide(*stateful->second, event)) matches.add(id);
    }
    matches.end_event();
  }
}

void StatefulLibrary::match(const EventBatch& events, Matches& matches) const {
  match_with(events, matches, [](const StatefulFilter& /*filter*/, std::size_t /*event*/) { return false; });
}

void StatefulLibrary::advance(const EventBatch& events, std::size_t repeats, Matches& matches) {
  match_with(events, matches, [&](StatefulFilter& filter, std::size_t event) {
    return event >= repeats && filter.advance(events, event);
  });
}

std::string StatefulLibrary::snapshot() const {
  if (!is_stateful()) return inner_->snapshot();
  return write_archive(snapshot_format, [&](OutputArchive& archive) {
    archive << std::uint64_t{filters_.size()};
    for (const auto& [id, filter] : filters_) {
      archive << static_cast<std::uint64_t>(id);
      filter->save(archive);
    }
    archive << inner_->snapshot();
  });
}

Result<> StatefulLibrary::restore(std::string_view snapshot) {
  Filters restored;
  const auto read = [&](InputArchive& archive) -> Result<> {
    for (auto count = load<std::uint64_t>(archive); count > 0; --count) {
      const SubscriptionId id{load<std::uint64_t>(archive)};
      auto filter = StatefulFilter::load(archive, *limits_.state.account);
      if (!filter) return filter.error();
      restored.emplace(id, std::move(*filter));
    }
    return inner_->restore(load<std::string>(archive));
  };
  const bool has_state = snapshot.starts_with(snapshot_format.name);
  STREAMHUB_TRY(has_state ? read_archive(snapshot_format, snapshot, read) : inner_->restore(snapshot));
  filters_ = std::move(restored);
  return {};
}

}  // namespace streamhub::filter
