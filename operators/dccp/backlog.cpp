#include "operators/dccp/backlog.hpp"

#include <utility>

namespace streamhub::operators {
namespace {

constexpr std::size_t chunk_size = 64 * kibibyte;

}  // namespace

Result<> Backlog::commit() {
  count_memory(in_memory_ + open_.size() - committed_);
  committed_ = open_.size();
  if (open_.size() < chunk_size) return {};
  // A reader that keeps up never touches the disk, however large one chunk is and however many others lag.
  const bool fits =
      in_memory_ <= options_.subscriber_memory && counters_.subscriber_memory_bytes <= options_.total_subscriber_memory;
  if (!spill_ && (fits || chunks_.empty())) {
    chunks_.push_back(std::move(open_));
  } else {
    STREAMHUB_TRY(spill_open_chunk());
  }
  open_.clear();
  open_.reserve(2 * chunk_size);  // the next is likely to fill too, and growing would copy it
  committed_ = 0;
  return {};
}

Result<> Backlog::spill_open_chunk() {
  if (spilled_ + open_.size() > options_.subscriber_spill) {
    return failure("its backlog is over the limit of {} (subscribers.spill)", format_bytes(options_.subscriber_spill));
  }
  if (counters_.spill_bytes + open_.size() > options_.total_subscriber_spill) {
    return failure("all backlogs together are over the limit of {} (subscribers.total_spill)",
                   format_bytes(options_.total_subscriber_spill));
  }
  if (!spill_) {
    auto made = make_spill_();
    if (!made) return made.error();
    spill_ = std::move(*made);
  }
  STREAMHUB_TRY(spill_->push(open_));
  spilled_sizes_.push_back(open_.size());
  count_spilled(spilled_ + open_.size());
  count_memory(in_memory_ - open_.size());
  return {};
}

Result<std::string> Backlog::take() {
  if (chunks_.empty() && spill_) {
    Result<std::string> chunk = spill_->pop(spilled_sizes_.front());
    count_spilled(spilled_ - spilled_sizes_.front());
    spilled_sizes_.pop_front();
    if (spilled_sizes_.empty()) spill_.reset();
    return chunk;
  }
  std::string chunk;
  if (chunks_.empty()) {
    chunk.swap(open_);
    committed_ = 0;
  } else {
    chunk = std::move(chunks_.front());
    chunks_.pop_front();
  }
  count_memory(in_memory_ - chunk.size());
  return chunk;
}

void Backlog::clear() {
  chunks_.clear();
  spill_.reset();
  spilled_sizes_.clear();
  std::string().swap(open_);
  committed_ = 0;
  count_memory(0);
  count_spilled(0);
}

void Backlog::count_memory(std::size_t bytes) {
  counters_.subscriber_memory_bytes += bytes - std::exchange(in_memory_, bytes);
}
void Backlog::count_spilled(std::size_t bytes) { counters_.spill_bytes += bytes - std::exchange(spilled_, bytes); }

}  // namespace streamhub::operators
