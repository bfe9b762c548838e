#pragma once

#include <cstddef>
#include <memory>

#include "engine/ids.hpp"

namespace streamhub::engine {

/// What flows between slices. The engine never looks inside. A batch does not change once it is emitted, so inside a
/// process it moves by pointer, however many slices receive it.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  /// Roughly the memory that it keeps alive. Credits and cost estimates go by this.
  [[nodiscard]] virtual std::size_t size_bytes() const = 0;
};

using BatchPtr = std::shared_ptr<const Batch>;

struct Delivery {
  SliceId from;
  BatchPtr batch;

  /// Null if the batch is of another type.
  template <typename Type>
  [[nodiscard]] const Type* as() const {
    return dynamic_cast<const Type*>(batch.get());
  }

  /// For a handler that keeps the batch or passes it on. It must be of this type.
  template <typename Type>
  [[nodiscard]] std::shared_ptr<const Type> share() const {
    return std::static_pointer_cast<const Type>(batch);
  }
};

}  // namespace streamhub::engine
