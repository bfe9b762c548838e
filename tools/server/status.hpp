#pragma once

#include <map>
#include <string>

#include "manager/uplink.hpp"
#include "tools/server/blueprint.hpp"

namespace streamhub::tools {

/// The JSON of `streamhub status`. docs/operations.md lists its fields.
std::string status_json(const manager::Overview& overview, const Blueprint& blueprint);

std::map<std::string, std::uint64_t> named_counters(const operators::DccpCounters& counters);

}  // namespace streamhub::tools
