// What every kind of server takes from the machine.

#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/net/stream.hpp"
#include "manager/probes.hpp"
#include "operators/dccp/spill.hpp"
#include "tools/server/config.hpp"

namespace streamhub::tools {

/// Beyond loopback only if `insecure`.
Result<net::Listener> listen_on(net::EventLoop& loop, const std::string& address, bool insecure);

/// The address at which others are to find a listener: `advertised`, or else its own. The port may be left out.
Result<std::string> address_to_advertise(const net::Listener& listener, const std::optional<std::string>& advertised,
                                         std::string_view flag);

/// In `data`, or if that is empty in the system's folder for temporary files.
Result<operators::SpillFactory> spill_files(const std::filesystem::path& data, const Config& config);

/// The time, CPU and memory of this process.
manager::Usage measure_process(Time started);

}  // namespace streamhub::tools
