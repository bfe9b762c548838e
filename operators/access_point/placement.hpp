// A clustering keeps its partitions balanced only if it sees all that enters and leaves them. So one AP slice handles
// all of a channel's changes, and the M slices tell it of the new subscriptions that they refuse.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/emitter.hpp"
#include "operators/batches.hpp"

namespace streamhub::operators {

/// The AP slice of a channel's changes. Its index is a key, to be taken modulo the number of slices.
engine::SliceId placer_of(std::string_view channel);

/// For an M slice to call, with one result for each change.
void report_refusals(const Changes& batch, const ChangeResults& results, engine::Emitter& out);

}  // namespace streamhub::operators
