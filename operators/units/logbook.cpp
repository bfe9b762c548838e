#include "operators/units/logbook.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "libfilter/event/encoding.hpp"
#include "security/notary.hpp"

namespace streamhub::operators::units {
namespace {

constexpr std::size_t longest_line = 1000;
constexpr std::size_t most_lines = 200;
constexpr std::size_t most_pages = 8;

}  // namespace

void Logbook::add(Line line) {
  std::size_t end = std::min(line.text.size(), longest_line);
  while (end > 0 && end < line.text.size() && is_continuation(line.text[end])) --end;
  line.text.resize(end);
  if (!encoding::is_utf8(line.text)) line.text = excerpt(line.text, longest_line);

  // There is no end of tags that are made at run time, so those share a page.
  const bool has_own_page =
      line.secrecy.empty() || pages.contains(line.secrecy) ||
      (pages.size() < most_pages && std::ranges::none_of(line.secrecy, security::Notary::has_made));
  std::deque<Line>& page = pages[has_own_page ? line.secrecy : NameSet{"~"}];
  if (page.size() == most_lines) page.pop_front();
  page.push_back(std::move(line));
}

std::vector<const Logbook::Line*> Logbook::read(const NameSet& clearance) const {
  std::vector<const Line*> lines;
  for (const auto& [secrecy, page] : pages) {
    for (const Line& line : page) {
      if (includes(clearance, line.secrecy)) lines.push_back(&line);
    }
  }
  std::ranges::sort(lines, {}, &Line::order);
  return lines;
}

}  // namespace streamhub::operators::units
