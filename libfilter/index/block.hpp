#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "libfilter/index/column.hpp"
#include "libfilter/index/edges.hpp"
#include "libfilter/index/hints.hpp"
#include "libfilter/index/outline.hpp"
#include "libfilter/matches.hpp"

namespace streamhub::filter::index {

struct Alternative;

/// A conjunction, as filed in one cell.
struct Member {
  const Test* tests = nullptr;
  Alternative* alternative = nullptr;
  std::uint32_t test_count = 0;
  std::uint32_t filing : 30 = 0;  ///< Which of the alternative's filings this is.
  std::uint32_t inexact : 1 = 0;  ///< An event that passes the tests must still be put to the filter itself.
  std::uint32_t repeats : 1 = 0;  ///< An event may find the subscription through other members too.

  [[nodiscard]] Row row() const { return {tests, test_count}; }
};

/// Up to `capacity` members, with a column for each feature that enough of them test.
///
/// A change touches only the columns of its member. Now and then it also rebuilds a column, and the capacity bounds
/// how long that takes.
class Block {
 public:
  static constexpr std::size_t capacity = 8192;
  static constexpr std::size_t most_columns = 48;

  /// Smaller blocks are sifted quickly enough, and would only pay for boxes in memory.
  static constexpr std::size_t smallest_boxed = 2048;

  void push_back(SubscriptionId id, const Member& member);
  void pop_back();
  void overwrite(std::size_t position, SubscriptionId id, const Member& member);

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] std::span<const SubscriptionId> ids() const { return ids_; }
  [[nodiscard]] std::span<const Member> members() const { return members_; }
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }

  [[nodiscard]] std::span<const Hints> hints() const { return hints_; }

  /// The members that the columns alone cannot accept. Every bit vector of the block has this size.
  [[nodiscard]] std::span<const Word> unsettled() const { return unsettled_; }
  [[nodiscard]] std::size_t unsettled_count() const { return unsettled_count_; }
  [[nodiscard]] bool is_settled(std::size_t position) const {
    return ((unsettled_[position / word_bits] >> (position % word_bits)) & 1U) == 0;
  }

  /// For each member of a large block, a box around all events that it may match, and one inside those that it surely
  /// does.
  [[nodiscard]] std::span<const Outline> outlines() const { return outlines_; }
  [[nodiscard]] std::span<const Outline> cores() const { return cores_; }

  /// A large block with few columns has these in place of cores.
  [[nodiscard]] std::span<const Edges> edges() const { return edges_; }

 private:
  void enter(std::size_t position);
  void toggle_columns(std::size_t position);
  void mark_unsettled(std::size_t position);
  void set_settled(std::size_t position, bool settled);
  void fetch_row(std::size_t position) const;
  void draw_boxes(std::size_t position, const Column* only = nullptr);
  void draw_outline(std::size_t position, const Column* only);
  void draw_edges(std::size_t position, const Column* only);
  void resize(std::size_t words);
  void maintain();
  void choose_columns();
  [[nodiscard]] std::vector<Column::User> users_of(Feature feature) const;
  [[nodiscard]] Column* column_for(Feature feature);

  std::vector<SubscriptionId> ids_;
  std::vector<Column> columns_;  // sorted by feature
  std::vector<Word> unsettled_;
  std::size_t unsettled_count_ = 0;
  std::vector<Hints> hints_;
  std::vector<Member> members_;
  std::vector<Outline> outlines_;
  std::vector<Outline> cores_;
  std::vector<Edges> edges_;
  std::size_t changes_ = 0;  // since the columns were last chosen
};

}  // namespace streamhub::filter::index
