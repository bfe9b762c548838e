#pragma once

#include <memory>
#include <string_view>

#include "libfilter/library.hpp"
#include "libfilter/plugin/streamhub_filter.h"

namespace streamhub::filter {

/// An empty library of the plug-in in this shared object. An error begins with the path.
Result<std::unique_ptr<Library>> load_plugin_library(std::string_view path, const Limits& limits);

/// The same for a plug-in that is linked into the program. The table must outlive the library.
Result<std::unique_ptr<Library>> make_plugin_library(const streamhub_filter_plugin& table, const Limits& limits = {});

}  // namespace streamhub::filter
