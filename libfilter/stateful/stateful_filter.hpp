#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/archive.hpp"
#include "libfilter/event/event_batch.hpp"
#include "libfilter/language/parsed_filter.hpp"
#include "libfilter/limits.hpp"
#include "libfilter/stateful/lru_map.hpp"
#include "libfilter/stateful/window.hpp"

namespace streamhub::filter {

/// One subscription's windows and counts, and the part of its filter that reads them. docs/filters.md has the rules.
class StatefulFilter {
 public:
  /// Refuses a filter whose state could ever pass the limits, which must name an account.
  static Result<std::unique_ptr<StatefulFilter>> make(std::string_view text, StatefulPart part,
                                                      const StateLimits& limits, const StatefulFilter* replaced);

  StatefulFilter(std::string_view text, StatefulPart part, const StateLimits& limits);
  StatefulFilter(const StatefulFilter&) = delete;
  StatefulFilter& operator=(const StatefulFilter&) = delete;
  ~StatefulFilter() { limits_.account->reserved -= largest_size_; }

  /// Takes in an event that has passed the gate, and says whether it is a match.
  bool advance(const EventBatch& events, std::size_t event);

  /// The limits on keys are saved too, so that a loaded filter goes on as this one would.
  void save(OutputArchive& archive) const;
  static Result<std::unique_ptr<StatefulFilter>> load(InputArchive& archive, StateAccount& account);

 private:
  /// The state of one AVG. It points into `part_`.
  struct Series {
    Average* average;
    const Expression* averaged;
    const Expression* key;  ///< Null without PER.
    LruMap<std::string, Window> windows;
  };

  void find_averages(Expression& expression);
  [[nodiscard]] std::size_t reckon_largest_size() const;
  [[nodiscard]] Result<> admit(std::size_t freed) const;
  [[nodiscard]] std::optional<std::string> key_of(const Expression* key, const EventBatch& events,
                                                  std::size_t event) const;
  void slide(Series& series, const EventBatch& events, std::size_t event);
  bool count(const Every& every, const EventBatch& events, std::size_t event);

  std::string text_;
  StatefulPart part_;
  StateLimits limits_;
  std::size_t largest_size_ = 0;
  std::vector<Series> series_;
  LruMap<std::string, std::uint64_t> counts_;  // of the events that met the condition since the last match
};

}  // namespace streamhub::filter
