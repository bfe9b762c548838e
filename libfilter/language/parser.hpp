#pragma once

#include <string_view>

#include "common/result.hpp"
#include "libfilter/language/parsed_filter.hpp"
#include "libfilter/limits.hpp"

namespace streamhub::filter {

/// Parses the language of docs/filters.md. An error names the column and what was expected there.
Result<ParsedFilter> parse_filter(std::string_view filter, const Limits& limits = {});

/// Only the gate, which is all of a filter that has no AVG or EVERY.
Result<Expression> parse(std::string_view filter, const Limits& limits = {});

}  // namespace streamhub::filter
