#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "common/result.hpp"
#include "tools/workloads/workload.hpp"

namespace streamhub::tools {

/// Lines of {"id": "s0", "filter": "a >= 1", "all": [["a", ">=", 1]]}. `all` serves matchers with another language.
constexpr std::string_view subscriptions_file = "subscriptions.jsonl";
constexpr std::string_view publications_file = "publications.jsonl";
/// The number of matches over the first `checked_publications`.
constexpr std::string_view expected_file = "expected.txt";
constexpr std::uint64_t checked_publications = 1000;

struct WorkloadSize {
  std::uint64_t subscriptions = 100'000;
  std::uint64_t publications = 20'000;
};

/// Writes the three files, making the folder if need be, and returns the number in `expected_file`.
Result<std::uint64_t> write_folder(const std::filesystem::path& folder, Workload& workload, WorkloadSize size);

}  // namespace streamhub::tools
