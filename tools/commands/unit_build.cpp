#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include <unistd.h>

#include "common/text.hpp"
#include "tools/cli/process.hpp"
#include "tools/cluster/child_process.hpp"
#include "tools/commands/commands.hpp"
#include "tools/units/unit_assets.hpp"

namespace streamhub::tools {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
  const char* const path = secure_getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / name).c_str(), X_OK) == 0) return fs::path(folder) / name;
  }
  return std::nullopt;
}

Result<> unpack_headers(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder / "streamhub", error);
  if (error) return failure("cannot make {}: {}", folder.string(), error.message());
  for (const Asset& asset : unit_assets()) {
    if (asset.name.ends_with(".hpp"))
      STREAMHUB_TRY(write_file_atomically(folder / "streamhub" / asset.name, asset.contents));
  }
  return {};
}

class UnitBuild final : public Command {
 public:
  Usage usage() override {
    return {"unit build",
            "Compile C++ to a unit's WebAssembly module, with Clang",
            "streamhub unit build spikes.cpp",
            {
                {"FILE", &sources_, "C++ that includes <streamhub/unit.hpp>", "", true},
                {"--output", &output_, "The module (default: the first file, as .wasm in this folder)", "FILE"},
                {"--compiler", &compiler_, "Clang, version 16 or later (default: clang++-19, or clang++)", "PROGRAM"},
            }};
  }

  Result<ExitStatus> run() override {
    for (const std::string& source : sources_) {
      if (std::error_code ignored; !fs::is_regular_file(source, ignored))
        return bad_input("there is no file {}", excerpt(source, 400));
    }
    if (compiler_ && !find_program(*compiler_))
      return bad_input("--compiler: there is no program {}", excerpt(*compiler_, 400));
    if (!compiler_) compiler_ = find_program("clang++-19");
    if (!compiler_) compiler_ = find_program("clang++");
    if (!compiler_)
      return failure("Clang builds units, and is missing; on Debian or Ubuntu: apt-get install clang-19 lld-19");
    if (!output_) output_ = fs::path(sources_.front()).filename().replace_extension(".wasm");

    std::error_code error;
    if (std::ranges::any_of(sources_, [&](const auto& source) { return fs::equivalent(source, *output_, error); }))
      return bad_input("the module would overwrite its source {}; give another --output", excerpt(*output_, 400));
    std::string folder = fs::temp_directory_path(error) / "streamhub-unit-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return failure("cannot make {}: {}", folder, system_message(errno));
    const Result<> built = compile(folder);
    fs::remove_all(folder, error);
    if (!built) return built.error();
    fmt::print(stderr, "{} has {}\n", *output_, format_bytes(fs::file_size(*output_, error)));
    return ExitStatus::done;
  }

 private:
  Result<> compile(const std::string& headers) const {
    STREAMHUB_TRY(unpack_headers(headers));
    std::vector<std::string> command{*compiler_, "--target=wasm32", "-ffreestanding", "-nostdlib", "-Wall", "-I",
                                     headers};
    std::istringstream flags(std::string(std::ranges::find(unit_assets(), "flags.txt", &Asset::name)->contents));
    for (std::string flag; flags >> flag;) command.push_back(flag);
    command.insert(command.end(), {"-o", "." / fs::path(*output_), "-x", "c++"});
    for (const std::string& source : sources_) command.push_back("." / fs::path(source));
    auto clang = ChildProcess::start(command, {});
    if (!clang) return clang.error();
    clang->wait_until(Time::max());
    if (clang->has_succeeded()) return {};
    return bad_input("Clang has not built it, and says why above; if it misses wasm-ld, Debian has that in lld-19");
  }

  std::vector<std::string> sources_;
  std::optional<std::string> output_;
  std::optional<std::string> compiler_;
};

}  // namespace

std::unique_ptr<Command> make_unit_build_command() { return std::make_unique<UnitBuild>(); }

}  // namespace streamhub::tools
