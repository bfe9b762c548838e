#pragma once

#include <string_view>

#include "common/result.hpp"
#include "libfilter/language/expression.hpp"
#include "libfilter/limits.hpp"

namespace streamhub::filter {

/// Parses the language of docs/filters.md. An error names the column and what was expected there.
Result<Expression> parse(std::string_view filter, const Limits& limits = {});

}  // namespace streamhub::filter
