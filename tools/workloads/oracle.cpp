#include "tools/workloads/oracle.hpp"

namespace streamhub::tools {

Oracle::Oracle(std::span<const Event> events) : event_count_(events.size()) {
  for (std::size_t position = 0; position < events.size(); ++position) {
    for (const auto& [name, value] : events[position].view().attributes().members()) {
      columns_[std::string(name)].up_to.try_emplace(key_of(value), event_count_).first->second.set(position);
    }
  }
  for (auto& [name, column] : columns_) {
    column.none.resize(event_count_);
    Events so_far = column.none;
    for (auto& [key, holders] : column.up_to) holders = so_far |= holders;
  }
}

std::size_t Oracle::count_matches(const Predicates& predicates) const {
  Events matching = ~Events(event_count_);
  for (const Predicate& predicate : predicates) {
    const auto column = columns_.find(predicate.attribute);
    if (column == columns_.end()) return 0;
    matching &= column->second.satisfying(predicate);
  }
  return matching.count();
}

Oracle::Key Oracle::key_of(const Value& value) {
  if (value.is_text()) return std::string(value.text());
  return value.number();
}

const Oracle::Events& Oracle::Column::before(std::map<Key, Events>::const_iterator place) const {
  return place == up_to.begin() ? none : std::prev(place)->second;
}

Oracle::Events Oracle::Column::satisfying(const Predicate& predicate) const {
  const std::string_view relation = predicate.relation;
  const Key bound = key_of(predicate.values.front().value());
  if (relation == "<") return below(bound);
  if (relation == "<=") return at_most(bound);
  if (relation == ">") return all() - at_most(bound);
  if (relation == ">=") return all() - below(bound);

  Events listed = none;
  for (const filter::Constant& constant : predicate.values) {
    const Key key = key_of(constant.value());
    listed |= at_most(key) - below(key);
  }
  return relation == "=" || relation == "in" ? listed : all() - listed;
}

}  // namespace streamhub::tools
