#include "engine/graph.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace streamhub::engine {

OperatorId Graph::add_operator(std::string name, std::uint16_t slices, Factory make_handler) {
  check(slices > 0, "an operator has at least one slice");
  operators_.push_back({std::move(name), slices, std::move(make_handler), {}});
  return static_cast<OperatorId>(operators_.size() - 1);
}

Result<> Graph::connect(OperatorId from, OperatorId to) {
  if (waits_on(to, from)) {
    return bad_input("an edge from {} to {} would close a cycle", (*this)[from].name, (*this)[to].name);
  }
  operators_.at(static_cast<std::size_t>(from)).successors.push_back(to);
  return {};
}

bool Graph::waits_on(OperatorId from, OperatorId to) const {
  if (is_gateway(from)) return false;
  return from == to || std::ranges::any_of((*this)[from].successors, [&](OperatorId via) { return waits_on(via, to); });
}

std::vector<SliceId> Graph::slices() const {
  std::vector<SliceId> all;
  for (std::size_t op = 0; op < operators_.size(); ++op) {
    for (std::uint16_t index = 0; index < operators_[op].slices; ++index) {
      all.push_back({static_cast<OperatorId>(op), index});
    }
  }
  return all;
}

std::string Graph::name_of(SliceId slice) const { return fmt::format("{}:{}", (*this)[slice.op].name, slice.index); }

Result<SliceId> Graph::slice_named(std::string_view name) const {
  std::string known;
  for (std::size_t op = 0; op < size(); ++op) {
    const auto id = static_cast<OperatorId>(op);
    if (is_gateway(id)) continue;
    const std::uint16_t count = operators_[op].slices;
    for (std::uint16_t index = 0; index < count; ++index) {
      if (name_of({id, index}) == name) return SliceId{id, index};
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", name_of({id, 0}));
    if (count > 1) known += fmt::format(" to {}", name_of({id, static_cast<std::uint16_t>(count - 1)}));
  }
  return bad_input("there is no slice {}; the slices are {}", excerpt(name), known);
}

}  // namespace streamhub::engine
