#include "libfilter/library.hpp"

#include <array>

#include <fmt/format.h>

#include "libfilter/counting/counting_library.hpp"
#include "libfilter/index/index_library.hpp"
#include "libfilter/linear/linear_library.hpp"
#include "libfilter/plugin/plugin_library.hpp"
#include "libfilter/plugin/shared_object.hpp"
#include "libfilter/stateful/stateful_library.hpp"

namespace streamhub::filter {
namespace {

struct BuiltIn {
  std::string_view name;
  std::unique_ptr<Library> (*make)(const Limits&);
};

template <typename Scheme>
std::unique_ptr<Library> make(const Limits& limits) {
  return std::make_unique<StatefulLibrary>(std::make_unique<Scheme>(limits), limits);
}

constexpr std::array built_ins = {
    BuiltIn{"index", make<index::IndexLibrary>},
    BuiltIn{"counting", make<counting::CountingLibrary>},
    BuiltIn{"linear", make<LinearLibrary>},
};

}  // namespace

std::vector<std::string_view> library_names() {
  std::vector<std::string_view> names;
  names.reserve(built_ins.size());
  for (const BuiltIn& library : built_ins) names.push_back(library.name);
  return names;
}

Result<std::unique_ptr<Library>> make_library(std::string_view name, const Limits& limits) {
  if (plugin::is_path(name)) return load_plugin_library(name, limits);
  for (const BuiltIn& library : built_ins) {
    if (library.name == name) return library.make(limits);
  }
  return bad_input("there is no filtering library {}; choose from {}, or give the path of a plug-in", excerpt(name),
                   fmt::join(library_names(), ", "));
}

}  // namespace streamhub::filter
