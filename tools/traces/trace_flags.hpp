#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/command.hpp"
#include "tools/traces/options.hpp"

namespace streamhub::tools {

/// The flags that settle what a trace cannot tell about itself.
class TraceFlags {
 public:
  void add_to(std::vector<Flag>& flags);
  [[nodiscard]] Result<TraceOptions> options() const;

 private:
  TraceOptions verbatim_;  // those that need no translation
  std::optional<std::string> separator_;
  std::optional<std::string> decimal_mark_;
  std::optional<std::string> date_order_;
  std::optional<std::string> columns_;
  std::optional<std::string> text_columns_;
  std::optional<std::string> absent_markers_;
};

/// The items of a flag's value such as "Date,Time". One that holds a comma is quoted, as in CSV.
Result<std::vector<std::string>> split_list(const std::string& list, std::string_view flag);

}  // namespace streamhub::tools
