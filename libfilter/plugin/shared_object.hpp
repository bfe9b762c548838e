// What filtering and clustering plug-ins have in common: finding the table of functions, and checking it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "common/result.hpp"

namespace streamhub::plugin {

enum class Kind : std::uint8_t { filtering, clustering };

/// Whether a library's name stands for a file, rather than for a built-in library.
constexpr bool is_path(std::string_view name) {
  return name.find('/') != std::string_view::npos || name.ends_with(".so");
}

/// The table of a shared object, whose version and size have been checked. Any thread may call this.
///
/// The object stays loaded for the life of the process, so a path that worked once works again, whatever has become
/// of the file.
Result<const void*> load_table(std::string_view path, Kind kind, std::uint32_t version, std::size_t size);

/// Takes the name of each field of a table, and whether it is set. Refuses the first that is not.
Result<> require_fields(std::initializer_list<std::pair<std::string_view, bool>> fields);

/// The outcome of a plug-in's function, with its message made safe to send to a client.
Result<> outcome_of(const char* message);

/// The `write` of a snapshot, whose sink is a std::string.
void append_to_string(void* sink, const void* data, std::size_t size);

}  // namespace streamhub::plugin
