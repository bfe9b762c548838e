#include "libfilter/plugin/shared_object.hpp"

#include <cstring>
#include <filesystem>

#include <dlfcn.h>

#include "common/text.hpp"
#include "libfilter/event/encoding.hpp"

namespace streamhub::plugin {
namespace {

/// How every table begins, in every version.
struct Preamble {
  std::uint32_t version = 0;
  std::uint32_t size = 0;
};

struct Interface {
  std::string_view adjective;
  const char* entry;
};

constexpr Interface filtering{"filtering", "streamhub_filter_entry"};
constexpr Interface clustering{"clustering", "streamhub_cluster_entry"};

Result<void*> open(std::string_view path) {
  // Given a bare file name, dlopen would search the system's folders.
  const std::string file = std::filesystem::path(".") / path;
  // An object that is loaded already is found by its name, without a look at the file. RTLD_NOW reports a missing
  // dependency here, rather than in the middle of matching.
  void* const object = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (object != nullptr) return object;
  std::string_view reason = dlerror();
  if (reason.starts_with(file + ": ")) reason.remove_prefix(file.size() + 2);
  return bad_input("cannot load the plug-in: {}", reason);
}

}  // namespace

Result<const void*> load_table(std::string_view path, Kind kind, std::uint32_t version, std::size_t size) {
  const auto object = open(path);
  if (!object) return object.error();
  const Interface& wanted = kind == Kind::filtering ? filtering : clustering;
  const Interface& other = kind == Kind::filtering ? clustering : filtering;
  void* const entry = dlsym(*object, wanted.entry);
  if (entry == nullptr && dlsym(*object, other.entry) != nullptr) {
    return bad_input("this is a {} plug-in, and a {} one is needed here", other.adjective, wanted.adjective);
  }
  if (entry == nullptr) return bad_input("this is no {} plug-in: it exports no {}", wanted.adjective, wanted.entry);

  const void* const table = reinterpret_cast<const void* (*)()>(entry)();
  if (table == nullptr) return bad_input("{} returned NULL", wanted.entry);
  Preamble preamble;
  std::memcpy(static_cast<void*>(&preamble), table, sizeof preamble);
  if (preamble.version != version) {
    return bad_input("the plug-in was built for version {} of the {} interface, and this release has version {}",
                     preamble.version, wanted.adjective, version);
  }
  if (preamble.size < size) {
    return bad_input("the plug-in's table has a size of {} bytes, and version {} needs {}", preamble.size, version,
                     size);
  }
  return table;
}

Result<> require_fields(std::initializer_list<std::pair<std::string_view, bool>> fields) {
  for (const auto& [name, is_set] : fields) {
    if (!is_set) return bad_input("the plug-in's table has no `{}`", name);
  }
  return {};
}

Result<> outcome_of(const char* message) {
  constexpr std::size_t longest = 1000;
  if (message == nullptr) return {};
  const std::string_view text = message;
  if (text.size() <= longest && encoding::is_utf8(text)) return bad_input("{}", text);
  return bad_input("{}", excerpt(text, longest));
}

void append_to_string(void* sink, const void* data, std::size_t size) {
  static_cast<std::string*>(sink)->append(static_cast<const char*>(data), size);
}

}  // namespace streamhub::plugin
