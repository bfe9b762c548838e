// Batches in Boost.Serialization archives. Events are stored as the bytes that their publisher sent.

#pragma once

#include "common/archive.hpp"
#include "operators/batches.hpp"

namespace streamhub::operators {

void save_ticket(OutputArchive& archive, Ticket ticket);
Ticket load_ticket(InputArchive& archive);

void save_batch(OutputArchive& archive, const Publications& batch);
Result<> load_batch(InputArchive& archive, Publications& batch);

void save_batch(OutputArchive& archive, const PartialMatches& batch);
Result<> load_batch(InputArchive& archive, PartialMatches& batch);

}  // namespace streamhub::operators
