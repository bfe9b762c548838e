#include "operators/dccp/stored_frame.hpp"

#include <algorithm>
#include <utility>

#include "client/protocol/codec.hpp"
#include "common/net/framing.hpp"

namespace streamhub::operators {

Result<> StoredFrame::judge(const protocol::Notify& frame, std::size_t skipped, const StillCounts& counts,
                            const security::Pass& pass, security::Date now) {
  std::string_view bytes = frame.events;
  for (const std::uint32_t size : frame.sizes)
    STREAMHUB_TRY(events_.add(std::exchange(bytes, bytes.substr(size)).substr(0, size), Limits::widest()));
  if (frame.kept.empty()) {
    showing_.begin(events_, nullptr, now);
  } else {
    auto kept = decode_kept(frame.kept);
    if (!kept) return kept.error();
    showing_.begin(events_, std::move(*kept), now);
  }
  std::span<const Subscription> matched = frame.subscriptions;
  for (std::uint32_t event = 0; event < events_.size(); matched = matched.subspan(frame.match_counts[event++])) {
    if (event >= skipped) judge_event(event, matched.first(frame.match_counts[event]), counts, pass);
  }
  return {};
}

void StoredFrame::judge_event(std::uint32_t event, std::span<const Subscription> matched, const StillCounts& counts,
                              const security::Pass& pass) {
  if (std::ranges::none_of(matched, [&](Subscription one) { return counts(one, event, nullptr); })) return;
  const security::Sight sight =
      showing_.is_plain_for(pass) ? security::Sight{showing_.now()} : showing_.look(pass, event);
  security::Projection* const shown = showing_.projection(pass, sight.hidden);
  const bool is_narrower = shown != nullptr && !includes(showing_.lost(), shown->hidden());
  const std::size_t before = share_.subscriptions.size();
  if (sight.due != security::never && (shown == nullptr || !shown->of(event).empty())) {
    std::ranges::copy_if(matched, std::back_inserter(share_.subscriptions),
                         [&](Subscription one) { return counts(one, event, is_narrower ? shown : nullptr); });
  }
  if (share_.subscriptions.size() == before) {
    withheld_.push_back(event);
    is_in_doubt_ = is_in_doubt_ || showing_.is_in_doubt();
  } else {
    share_.events.push_back(event);
    share_.match_counts.push_back(static_cast<std::uint32_t>(share_.subscriptions.size() - before));
  }
}

Result<protocol::ServerMessage> take_frame(std::string_view& frames) {
  net::FrameReader reader;
  const auto frame = reader.next(frames, SIZE_MAX);
  if (!frame || !*frame) return failure("a frame is cut off");
  return protocol::decode_server_message(**frame);
}

}  // namespace streamhub::operators
