// What an operator asks of a cluster, through any DCCP.

#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "client/client.hpp"

namespace streamhub::tools {

Result<Event> read_status(Client& client);

/// The number of the move, or zero if the slice is there already.
Result<std::uint64_t> start_move(Client& client, const std::string& slice, const std::string& host, bool stop_and_copy);

/// Is told in a sentence how things stand, each time that it has changed.
using ShowProgress = std::function<void(const std::string&)>;

/// Gives the move's entry in the status's `finished_moves`, or its failure.
Result<Event> wait_for_move(Client& client, std::uint64_t move, const ShowProgress& show);

/// Until a worker holds and forwards nothing, or a DCCP has left. Fails if a slice fails to move several times.
Result<> wait_for_drain(Client& client, const std::string& host, const ShowProgress& show);

}  // namespace streamhub::tools
