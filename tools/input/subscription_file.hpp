#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/result.hpp"

namespace streamhub::tools {

struct NamedFilter {
  std::string id;  ///< As JSON, ready to print.
  std::string filter;
  std::uint64_t line = 0;
};

struct NamedFilters {
  std::string file;  ///< Empty for filters that were given as arguments.
  std::vector<NamedFilter> filters;

  /// They get the ids "1", "2" and so on.
  static NamedFilters from_arguments(const std::vector<std::string>& arguments);

  /// Reads lines of {"id": …, "filter": "…"}. Ids are texts or whole numbers, and distinct.
  static Result<NamedFilters> from_file(const std::string& path);

  /// Where a filter came from, for a message.
  [[nodiscard]] std::string place(std::size_t index) const;
};

}  // namespace streamhub::tools
