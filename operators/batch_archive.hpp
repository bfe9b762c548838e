// Batches in Boost.Serialization archives. Events are stored as the bytes that their publisher sent.

#pragma once

#include "engine/graph.hpp"

namespace streamhub::operators {

/// For every batch of batches.hpp. As in common/packing.hpp, memory is taken only as bytes are read.
const engine::Codec& batch_codec();

}  // namespace streamhub::operators
