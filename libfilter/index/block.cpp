#include "libfilter/index/block.hpp"

#include <algorithm>
#include <functional>

#include <boost/unordered/unordered_flat_map.hpp>

namespace streamhub::filter::index {
namespace {

/// A column costs every event a bucket search and a bit vector. It pays once enough members test its feature, and at
/// least one in `rarest_share`. A block that needs only a few columns takes them for fewer, since they
/// spare it nearly all checking of rows.
constexpr std::size_t fewest_users = 16;
constexpr std::size_t rarest_share = 32;
constexpr std::size_t few_columns = 8;
constexpr std::size_t fewest_users_of_few = 4;

constexpr std::size_t vector_words = 8;
constexpr std::size_t rows_ahead = 8;

std::size_t padded(std::size_t words) { return (words + vector_words - 1) / vector_words * vector_words; }

/// Bit vectors double while they are short, and then grow by a quarter, so that little of them is unused.
std::size_t grown(std::size_t words) {
  if (words < vector_words) return std::max<std::size_t>(1, 2 * words);
  return std::min(padded(words + (words / 4)), Block::capacity / word_bits);
}

}  // namespace

void Block::push_back(SubscriptionId id, const Member& member) {
  if (size() == unsettled_.size() * word_bits) resize(grown(unsettled_.size()));
  ids_.push_back(id);
  members_.push_back(member);
  hints_.emplace_back();
  if (!edges_.empty()) edges_.emplace_back();
  if (!cores_.empty()) cores_.emplace_back();
  if (!outlines_.empty()) outlines_.emplace_back();
  enter(size() - 1);
}

void Block::pop_back() {
  toggle_columns(size() - 1);
  set_settled(size() - 1, true);
  ids_.pop_back();
  members_.pop_back();
  if (!cores_.empty()) cores_.pop_back();
  if (!outlines_.empty()) outlines_.pop_back();
  hints_.pop_back();
  if (!edges_.empty()) edges_.pop_back();
  if (unsettled_.size() > 1 && size() * 4 < unsettled_.size() * word_bits) resize(unsettled_.size() / 2);
  maintain();
}

void Block::overwrite(std::size_t position, SubscriptionId id, const Member& member) {
  toggle_columns(position);
  ids_[position] = id;
  members_[position] = member;
  enter(position);
}

void Block::enter(std::size_t position) {
  toggle_columns(position);
  mark_unsettled(position);
  draw_boxes(position);
  maintain();
}

void Block::toggle_columns(std::size_t position) {
  for_each_clause(members_[position].row(), [&](Row clause) {
    if (Column* column = column_for(clause.front().feature)) column->toggle({position, clause});
  });
}

void Block::mark_unsettled(std::size_t position) {
  bool settled = members_[position].inexact == 0 && members_[position].repeats == 0;
  Hints& hints = hints_[position] = {};
  for_each_clause(members_[position].row(), [&](Row clause) {
    if (column_for(clause.front().feature) != nullptr) return;
    settled = false;
    hints.offer(clause);
  });
  set_settled(position, settled);
}

void Block::set_settled(std::size_t position, bool settled) {
  if (is_settled(position) == settled) return;
  unsettled_[position / word_bits] ^= Word{1} << (position % word_bits);
  unsettled_count_ = settled ? unsettled_count_ - 1 : unsettled_count_ + 1;
}

/// For loops over all members, whose rows lie all over the heap.
void Block::fetch_row(std::size_t position) const {
  if (position >= size()) return;
  const Row row = members_[position].row();
  __builtin_prefetch(row.data());
  __builtin_prefetch(row.data() + (row.size() / 2));
  __builtin_prefetch(row.data() + row.size());
}

/// With `only`, it redraws just that column's part.
void Block::draw_boxes(std::size_t position, const Column* only) {
  if (!outlines_.empty()) draw_outline(position, only);
  if (!edges_.empty()) draw_edges(position, only);
}

void Block::draw_edges(std::size_t position, const Column* only) {
  Edges& edges = edges_[position];
  if (only == nullptr) edges = {};
  if (!is_settled(position)) edges.withhold();
  for_each_clause(members_[position].row(), [&](Row clause) {
    const Column* column = column_for(clause.front().feature);
    if (column == nullptr || (only != nullptr && only != column)) return;
    const auto lane = static_cast<std::size_t>(column - columns_.data());
    edges.low[lane] = column->notch_of(clause.front().first);
    edges.high[lane] = column->notch_of(clause.back().last);
    if (clause.size() > 1) edges.withhold();
  });
}

void Block::draw_outline(std::size_t position, const Column* only) {
  auto& outline = outlines_[position].stretches;
  Outline unused;
  auto& core = (cores_.empty() ? unused : cores_[position]).stretches;
  if (only == nullptr) outline = core = {};
  bool has_core = is_settled(position);
  std::size_t slot = 0;
  for_each_clause(members_[position].row(), [&](Row clause) {
    const Column* column = column_for(clause.front().feature);
    if (column == nullptr) return;
    if (slot < outline.size() && (only == nullptr || only == column)) {
      const auto number = static_cast<std::size_t>(column - columns_.data());
      const Column::Buckets touched = column->touched_by(clause.front().first, clause.back().last);
      outline[slot] = Outline::stretch(number, touched);
      core[slot] = Outline::stretch(
          number, clause.size() == 1 ? column->covered_by(clause.front(), touched) : Column::Buckets());
    }
    has_core = slot++ < outline.size() && has_core;
  });
  if (!has_core) core.front() = Outline::stretch(0, {});
}

void Block::resize(std::size_t words) {
  for (Column& column : columns_) column.resize(words);
  unsettled_.resize(words);
  if (words == 1) return;  // most cells stay tiny
  const auto fit = [&](auto& items) {
    items.shrink_to_fit();
    items.reserve(words * word_bits);
  };
  fit(ids_);
  fit(members_);
  fit(hints_);
  if (!edges_.empty()) fit(edges_);
  if (!cores_.empty()) fit(cores_);
  if (!outlines_.empty()) fit(outlines_);
}

void Block::maintain() {
  if (++changes_ >= std::max(fewest_users, size() / 3)) {
    choose_columns();
    changes_ = 0;
  } else if (const auto stale = std::ranges::find_if(columns_, &Column::is_stale); stale != columns_.end()) {
    const std::vector<Column::User> users = users_of(stale->feature());
    *stale = Column(stale->feature(), users, unsettled_.size());
    for (const Column::User& user : users) draw_boxes(user.position, &*stale);
  }
}

void Block::choose_columns() {
  boost::unordered_flat_map<Feature, std::size_t> users;
  for (std::size_t position = 0; position < size(); ++position) {
    fetch_row(position + rows_ahead);
    for_each_clause(members_[position].row(), [&](Row clause) { ++users[clause.front().feature]; });
  }
  std::vector<std::pair<std::size_t, Feature>> wanted;
  for (const auto& [feature, count] : users) {
    // A column that exists counts double, so that one at the threshold does not come and go.
    const std::size_t merit = column_for(feature) != nullptr ? 2 * count : count;
    if (merit >= std::max(fewest_users_of_few, size() / rarest_share)) wanted.emplace_back(merit, feature);
  }
  std::ranges::sort(wanted, std::greater());
  if (wanted.size() > few_columns || size() < 2 * fewest_users) {
    std::erase_if(wanted, [](const auto& column) { return column.first < fewest_users; });
  }
  wanted.resize(std::min(wanted.size(), most_columns));
  const auto feature_in = &std::pair<std::size_t, Feature>::second;
  std::ranges::sort(wanted, {}, feature_in);
  const bool boxed = size() >= smallest_boxed;
  if (std::ranges::equal(wanted, columns_, {}, feature_in, &Column::feature) && boxed != outlines_.empty()) return;

  std::vector<Column> chosen;
  chosen.reserve(wanted.size());
  for (const auto& [merit, feature] : wanted) {
    Column* const existing = column_for(feature);
    chosen.push_back(existing != nullptr ? std::move(*existing)
                                         : Column(feature, users_of(feature), unsettled_.size()));
  }
  columns_ = std::move(chosen);
  edges_ = std::vector<Edges>(boxed && columns_.size() <= Edges::most_columns ? size() : 0);
  outlines_ = std::vector<Outline>(boxed ? size() : 0);
  cores_ = std::vector<Outline>(edges_.empty() ? outlines_.size() : 0);
  for (std::size_t position = 0; position < size(); ++position) {
    fetch_row(position + rows_ahead);
    mark_unsettled(position);
    draw_boxes(position);
  }
}

std::vector<Column::User> Block::users_of(Feature feature) const {
  std::vector<Column::User> users;
  for (std::size_t position = 0; position < size(); ++position) {
    fetch_row(position + rows_ahead);
    const Row row = members_[position].row();
    const auto first = std::ranges::lower_bound(row, feature, {}, &Test::feature);
    if (first != row.end() && first->feature == feature) users.push_back({position, {first, first->ranges}});
  }
  return users;
}

Column* Block::column_for(Feature feature) {
  const auto found = std::ranges::lower_bound(columns_, feature, {}, &Column::feature);
  return found != columns_.end() && found->feature() == feature ? &*found : nullptr;
}

}  // namespace streamhub::filter::index
