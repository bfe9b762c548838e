#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "libfilter/event/event.hpp"
#include "libfilter/language/expression.hpp"

namespace streamhub::tools {

struct Predicate {
  std::string attribute;
  std::string_view relation;  ///< =, !=, <, <=, >, >=, in or not_in
  std::vector<filter::Constant> values;

  [[nodiscard]] bool is_list() const { return relation == "in" || relation == "not_in"; }
};

/// Predicates that must all hold.
using Predicates = std::vector<Predicate>;

std::string to_filter(const Predicates& predicates);

/// Endless seeded subscriptions and events of one kind. docs/benchmarks.md describes each.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  virtual Predicates subscription() = 0;
  virtual Event event() = 0;
};

/// "quotes", "ranges", "targeting" or "boxes".
Result<std::unique_ptr<Workload>> make_workload(std::string_view name, std::uint64_t seed);

std::unique_ptr<Workload> make_quotes(std::uint64_t seed);
std::unique_ptr<Workload> make_targeting(std::uint64_t seed);

}  // namespace streamhub::tools
