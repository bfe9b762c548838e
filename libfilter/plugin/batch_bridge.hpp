#pragma once

#include <vector>

#include "libfilter/event/event_batch.hpp"
#include "libfilter/matches.hpp"
#include "libfilter/plugin/streamhub_filter.h"

namespace streamhub::filter {

/// Shows a batch to a plug-in, without copying its events, and gathers what the plug-in reports.
class BatchBridge {
 public:
  explicit BatchBridge(const EventBatch& events);
  BatchBridge(const BatchBridge&) = delete;
  BatchBridge& operator=(const BatchBridge&) = delete;
  ~BatchBridge() = default;

  [[nodiscard]] const streamhub_batch* batch() const { return &batch_; }

  /// The ids that were reported for an event, each once.
  const std::vector<SubscriptionId>& reported(std::size_t event);

 private:
  const EventBatch& events_;
  std::vector<std::vector<SubscriptionId>> reported_;
  streamhub_batch batch_{};
};

}  // namespace streamhub::filter
