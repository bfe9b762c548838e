#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "engine/handler.hpp"

namespace streamhub::engine {

/// Turns batches into bytes for other hosts, and back.
class Codec {
 public:
  virtual ~Codec() = default;
  virtual void save(boost::archive::binary_oarchive& archive, const Batch& batch) const = 0;
  virtual Result<BatchPtr> load(boost::archive::binary_iarchive& archive) const = 0;
};

/// Operators, each cut into a fixed number of slices, and the edges along which data flows.
///
/// Data enters and leaves at gateways, whose slices are driven from outside. A gateway always takes what it is sent,
/// so a path may lead back to one. Any other cycle could deadlock on credits, and is refused.
class Graph {
 public:
  using Factory = std::function<std::unique_ptr<Handler>(SliceId)>;

  struct Operator {
    std::string name;
    std::uint16_t slices = 1;
    Factory make_handler;  ///< Empty for a gateway.
    std::vector<OperatorId> successors;
  };

  OperatorId add_operator(std::string name, std::uint16_t slices, Factory make_handler);
  OperatorId add_gateway(std::string name, std::uint16_t slices) { return add_operator(std::move(name), slices, {}); }
  Result<> connect(OperatorId from, OperatorId to);

  const Operator& operator[](OperatorId id) const { return operators_.at(static_cast<std::size_t>(id)); }
  [[nodiscard]] bool is_gateway(OperatorId id) const { return !(*this)[id].make_handler; }
  [[nodiscard]] std::size_t size() const { return operators_.size(); }
  [[nodiscard]] std::vector<SliceId> slices() const;

  /// Such as "m:3".
  [[nodiscard]] std::string name_of(SliceId slice) const;
  [[nodiscard]] Result<SliceId> slice_named(std::string_view name) const;

 private:
  [[nodiscard]] bool waits_on(OperatorId from, OperatorId to) const;

  std::vector<Operator> operators_;
};

}  // namespace streamhub::engine
