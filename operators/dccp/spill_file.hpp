#pragma once

#include <filesystem>

#include "operators/dccp/spill.hpp"

namespace streamhub::operators {

/// Spills in files without names, so that none outlives the process. No spill may hold more than `capacity` at once.
/// This creates the folder, and fails if files cannot be made there.
Result<SpillFactory> spill_files_in(const std::filesystem::path& folder, std::size_t capacity);

}  // namespace streamhub::operators
