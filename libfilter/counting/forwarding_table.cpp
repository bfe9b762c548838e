#include "libfilter/counting/forwarding_table.hpp"

#include <algorithm>

namespace streamhub::filter::counting {
namespace {

constexpr KeyRange absence{keys::absent, keys::absent};

/// The feature of a link to the predicate that always holds.
constexpr Feature no_feature{UINT32_MAX};

std::uint32_t size_of(const auto& list) { return static_cast<std::uint32_t>(list.size()); }

}  // namespace

PredicateList& ForwardingTable::Column::list_for(KeyRange keys) {
  if (keys.first == keys.last) return equal;
  if (keys.first == keys::numbers.first) return less;
  return keys.last == keys::numbers.last ? greater : between;
}

void ForwardingTable::Column::count(Key key, Counters& counters) const {
  const auto count_until_past = [&](const Predicate& predicate) {
    if (predicate.keys.first > key) return false;
    if (key <= predicate.keys.last) counters.count(predicate);
    return true;
  };
  equal.traverse({key, key}, count_until_past);
  less.traverse({keys::numbers.first, key}, count_until_past);
  greater.traverse({}, count_until_past);
  between.traverse({}, count_until_past);
}

ConjunctionId ForwardingTable::add(std::span<const Clause> clauses, const Vocabulary& vocabulary) {
  if (free_.empty()) {
    free_.push_back(size_of(links_));
    links_.emplace_back();
  }
  const ConjunctionId conjunction = free_.back();
  free_.pop_back();

  std::vector<Link>& links = links_[conjunction];
  const auto use = [&](Feature feature, Predicate& predicate) {
    links.push_back({predicate.keys, feature, size_of(predicate.uses)});
    predicate.uses.push_back({conjunction, std::max(size_of(clauses), 1U), size_of(links) - 1});
  };
  if (clauses.empty()) use(no_feature, always_);
  for (const auto& [feature, ranges] : clauses) {
    Column& column = columns_[feature];
    for (const KeyRange keys : ranges) {
      Predicate& predicate = column.list_for(keys).find_or_add(keys);
      if (predicate.uses.empty()) ++column.predicates;
      use(feature, predicate);
      if (keys == absence) tested_for_absence_.insert(feature);
      if (aspect_of(feature) == Aspect::prefix) {
        column.longest_prefix = std::max(column.longest_prefix, vocabulary.term(keys.first).size());
      }
    }
  }
  return conjunction;
}

void ForwardingTable::remove(ConjunctionId conjunction) {
  for (const Link& link : links_[conjunction]) unlink(link);
  links_[conjunction] = std::vector<Link>();
  free_.push_back(conjunction);
}

void ForwardingTable::unlink(const Link& link) {
  const auto fill_with_last_use = [&](Predicate& predicate) {
    const Use last = predicate.uses.back();
    predicate.uses[link.position] = last;
    links_[last.conjunction][last.link].position = link.position;
    predicate.uses.pop_back();
  };
  if (link.feature == no_feature) {
    fill_with_last_use(always_);
    return;
  }
  Column& column = columns_.at(link.feature);
  PredicateList& list = column.list_for(link.keys);
  Predicate& predicate = list.find_or_add(link.keys);
  fill_with_last_use(predicate);
  if (!predicate.uses.empty()) return;

  list.erase(link.keys);
  if (link.keys == absence) tested_for_absence_.erase(link.feature);
  if (--column.predicates == 0) columns_.erase(link.feature);
}

void ForwardingTable::count(const EventKeys& event, const Vocabulary& vocabulary, Counters& counters) const {
  counters.begin_event(links_.size());
  counters.count(always_);
  for (const Feature feature : tested_for_absence_) {
    if (event[feature] == keys::absent) columns_.at(feature).count(keys::absent, counters);
  }
  for (const EventKeys::Present& present : event.present()) count_attribute(present, event, vocabulary, counters);
}

void ForwardingTable::count_attribute(const EventKeys::Present& present, const EventKeys& event,
                                      const Vocabulary& vocabulary, Counters& counters) const {
  const auto& [attribute, value] = present;
  for (const Aspect aspect : {Aspect::value, Aspect::text_order}) {
    const Column* column = find(attribute, aspect);
    if (column == nullptr) continue;
    if (const Key key = event[feature_of(attribute, aspect)]; key != keys::absent) column->count(key, counters);
  }
  if (const Column* column = find(attribute, Aspect::prefix)) {
    const std::string_view text = value.text().substr(0, column->longest_prefix);
    for (std::size_t length = 1; length <= text.size(); ++length) {
      column->count(vocabulary.key_of(text.substr(0, length)), counters);
    }
  }
  if (const Column* column = find(attribute, Aspect::element)) {
    KeySet distinct;
    for (const Value& element : value.elements()) {
      const Key key = vocabulary.key_of(element);
      distinct.push_back({key, key});
    }
    tidy(distinct);
    for (const KeyRange single : distinct) column->count(single.first, counters);
  }
}

const ForwardingTable::Column* ForwardingTable::find(AttributeId attribute, Aspect aspect) const {
  const auto found = columns_.find(feature_of(attribute, aspect));
  return found == columns_.end() ? nullptr : &found->second;
}

}  // namespace streamhub::filter::counting
