#include "libfilter/index/cells.hpp"

#include <algorithm>

namespace streamhub::filter::index {
namespace {

void add(Cell& cell, SubscriptionId id, Member member) {
  if (cell.blocks.empty() || cell.blocks.back().size() == Block::capacity) cell.blocks.emplace_back();
  Block& block = cell.blocks.back();
  Alternative& alternative = *member.alternative;
  member.filing = static_cast<std::uint32_t>(alternative.filings.size());
  alternative.filings.push_back({&cell, ((cell.blocks.size() - 1) * Block::capacity) + block.size()});
  block.push_back(id, member);
}

/// The cell's last member fills the hole.
void remove(Cell& cell, std::size_t position) {
  Block& last = cell.blocks.back();
  const SubscriptionId id = last.ids().back();
  const Member member = last.members().back();
  last.pop_back();
  if (std::exchange(member.alternative->filings[member.filing].position, position) != position) {
    cell.blocks[position / Block::capacity].overwrite(position % Block::capacity, id, member);
  }
  if (last.size() == 0) cell.blocks.pop_back();
}

}  // namespace

void Cells::file(SubscriptionId id, const Member& member, const Clause* anchors, const Vocabulary& vocabulary) {
  if (anchors == nullptr) {
    add(shared_, id, member);
    return;
  }
  member.alternative->filings.reserve(anchors->keys.size());
  for (const KeyRange& single : anchors->keys) {
    const Anchor anchor{anchors->feature, single.first};
    std::unique_ptr<Cell>& cell = anchored_[anchor];
    if (!cell) {
      cell = std::make_unique<Cell>();
      cell->anchor = anchor;
      count(anchor, true, vocabulary);
    }
    add(*cell, id, member);
  }
}

void Cells::unfile(Alternative& alternative, const Vocabulary& vocabulary) {
  for (const auto [cell, position] : alternative.filings) {
    remove(*cell, position);
    if (cell == &shared_ || !cell->blocks.empty()) continue;
    const Anchor anchor = cell->anchor;
    count(anchor, false, vocabulary);
    anchored_.erase(anchor);
  }
}

void Cells::count(const Anchor& anchor, bool added, const Vocabulary& vocabulary) {
  const auto [feature, key] = anchor;
  usage_.resize(vocabulary.attribute_capacity());
  Usage& usage = usage_[attribute_of(feature)];
  const auto adjust = [&](std::size_t& cells) { return added ? ++cells : --cells; };
  if (aspect_of(feature) != Aspect::prefix) {
    adjust(aspect_of(feature) == Aspect::value ? usage.value_cells : usage.element_cells);
  } else if (const std::size_t length = vocabulary.term(key).size(); adjust(usage.prefix_cells[length]) == 0) {
    usage.prefix_cells.erase(length);
  }
}

void Cells::find(const EventKeys& event, const Vocabulary& vocabulary, std::vector<const Cell*>& found) const {
  if (!shared_.blocks.empty()) found.push_back(&shared_);
  for (const auto& [attribute, value] : event.present()) {
    if (attribute >= usage_.size()) continue;
    const Usage& usage = usage_[attribute];
    if (const Feature feature = feature_of(attribute, Aspect::value); usage.value_cells > 0) {
      find({feature, event[feature]}, found);
    }
    for (const auto& [length, cells] : usage.prefix_cells) {
      if (length > value.text().size()) break;
      find({feature_of(attribute, Aspect::prefix), vocabulary.key_of(value.text().substr(0, length))}, found);
    }
    if (usage.element_cells > 0) {
      const auto known = std::ssize(found);
      for (const Value& element : value.elements()) {
        find({feature_of(attribute, Aspect::element), vocabulary.key_of(element)}, found);
      }
      std::ranges::sort(found.begin() + known, found.end(), {}, &Cell::anchor);
      found.erase(std::unique(found.begin() + known, found.end()), found.end());
    }
  }
}

void Cells::find(const Anchor& anchor, std::vector<const Cell*>& found) const {
  if (const auto cell = anchored_.find(anchor); cell != anchored_.end()) found.push_back(cell->second.get());
}

}  // namespace streamhub::filter::index
