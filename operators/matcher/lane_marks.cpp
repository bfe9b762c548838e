#include "operators/matcher/lane_marks.hpp"

#include <algorithm>

#include "common/archive.hpp"

namespace streamhub::operators {

std::size_t LaneMarks::take(const Publications& batch) {
  std::uint64_t& mark = marks_.use({batch.session, batch.lane}, 0U);
  const std::uint64_t before = batch.first_sequence - 1;
  const std::uint64_t last = before + batch.events.size();
  const std::size_t repeats = std::clamp(mark, before, last) - before;
  mark = std::max(mark, last);
  return repeats;
}

void LaneMarks::save(OutputArchive& archive) const {
  archive << std::uint64_t{marks_.entries().size()};
  for (const auto& [key, mark] : marks_.entries()) {
    const auto& [session, lane] = key;
    archive << session.first << session.second << static_cast<std::uint32_t>(lane) << mark;
  }
}

void LaneMarks::load(InputArchive& archive) {
  const auto number = [&] { return streamhub::load<std::uint64_t>(archive); };
  for (auto count = number(); count > 0; --count) {
    const SessionId session{number(), number()};
    const Lane lane{streamhub::load<std::uint32_t>(archive)};
    marks_.use({session, lane}, number());
  }
}

}  // namespace streamhub::operators
