#include "libfilter/plugin/shared_object.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <link.h>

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

/// The loader maps a file without looking at its length, and a read past its end would kill the process.
bool is_cut_short(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](auto& record, std::size_t offset) {
    return file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&record), sizeof record).good();
  };
  ElfW(Ehdr) header{};
  if (!read(header, 0) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return false;  // dlopen says what it is
  ElfW(Phdr) segment{};
  for (std::size_t index = 0; index < header.e_phnum && read(segment, header.e_phoff + (index * sizeof segment));
       ++index) {
    char last = 0;
    if (segment.p_type == PT_LOAD && segment.p_filesz > 0 && !read(last, segment.p_offset + segment.p_filesz - 1))
      return true;
  }
  return false;
}

Result<void*> open(std::string_view path) {
  // Given a bare file name, dlopen would search the system's folders.
  const std::string file = std::filesystem::path(".") / path;
  // An object that is loaded already is found by its name, whatever has become of the file.
  if (void* const loaded = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD)) return loaded;
  if (is_cut_short(file)) return bad_input("cannot load the plug-in: the file is cut short");
  // RTLD_NOW reports a missing dependency here, rather than in the middle of matching.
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
