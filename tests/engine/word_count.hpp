// A graph that has nothing to do with publish/subscribe:
//
//   io ──anycast──► split ──unicast by word──► count ──► io
//    └──────────── broadcast: report ───────────┘

#pragma once

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <boost/serialization/map.hpp>

#include "common/archive.hpp"
#include "engine/graph.hpp"

namespace streamhub::engine::word_count {

using Tally = std::map<std::string, std::uint64_t>;

template <typename Content>
struct Holding final : Batch {
  explicit Holding(Content held) : content(std::move(held)) {}
  [[nodiscard]] std::size_t size_bytes() const override { return 64; }

  Content content;
};

using Line = Holding<std::string>;
using Counts = Holding<Tally>;
using Report = Holding<bool>;

struct Operators {
  OperatorId io;
  OperatorId split;
  OperatorId count;
};

class Split final : public Handler {
 public:
  explicit Split(OperatorId count) : count_(count) {}

  [[nodiscard]] Access access(const Delivery& /*delivery*/) const override { return Access::read; }

  void read(std::span<const Delivery> run, Emitter& out) const override {
    for (const Delivery& delivery : run) {
      std::istringstream words(delivery.as<Line>()->content);
      for (std::string word; words >> word;) {
        out.unicast(count_, std::hash<std::string>()(word), std::make_shared<Counts>(Tally{{word, 1}}));
      }
    }
  }

 private:
  OperatorId count_;
};

class Count final : public Handler {
 public:
  explicit Count(OperatorId io) : io_(io) {}

  [[nodiscard]] Access access(const Delivery& delivery) const override {
    return delivery.as<Report>() != nullptr ? Access::read : Access::write;
  }

  void read(std::span<const Delivery> run, Emitter& out) const override {
    for (std::size_t reports = 0; reports < run.size(); ++reports)
      out.unicast(io_, 0, std::make_shared<Counts>(tally_));
  }

  void write(std::span<const Delivery> run, Emitter& /*out*/) override {
    for (const Delivery& delivery : run) {
      for (const auto& [word, count] : delivery.as<Counts>()->content) tally_[word] += count;
    }
  }

  void save(OutputArchive& archive) const override { archive << tally_; }

  Result<> load(InputArchive& archive) override {
    archive >> tally_;
    return {};
  }

 private:
  OperatorId io_;
  Tally tally_;
};

constexpr Operators operators{OperatorId{0}, OperatorId{1}, OperatorId{2}};
constexpr SliceId gateway{operators.io, 0};

inline Graph make_graph(std::uint16_t splitters, std::uint16_t counters) {
  Graph graph;
  const auto [io, split, count] = Operators{
      graph.add_gateway("io", 1),
      graph.add_operator("split", splitters, [](SliceId) { return std::make_unique<Split>(operators.count); }),
      graph.add_operator("count", counters, [](SliceId) { return std::make_unique<Count>(operators.io); }),
  };
  for (const auto& [from, to] : {std::pair(io, split), {split, count}, {io, count}, {count, io}}) {
    graph.connect(from, to).value();
  }
  return graph;
}

/// Fails if two slices counted the same word.
inline Tally merge(const std::vector<Delivery>& reports) {
  Tally all;
  for (const Delivery& report : reports) {
    for (const auto& entry : report.as<Counts>()->content) check(all.insert(entry).second, "one slice per word");
  }
  return all;
}

}  // namespace streamhub::engine::word_count
