#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "libcluster/plugin/streamhub_cluster.h"
#include "libcluster/scheme.hpp"

namespace streamhub::cluster {

/// The scheme of the plug-in in this shared object. An error begins with the path.
Result<std::unique_ptr<Scheme>> load_plugin_scheme(std::string_view path, std::uint16_t partitions);

/// The same for a plug-in that is linked into the program. The table must outlive the scheme.
Result<std::unique_ptr<Scheme>> make_plugin_scheme(const streamhub_cluster_plugin& table, std::uint16_t partitions);

}  // namespace streamhub::cluster
