#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "common/check.hpp"

namespace streamhub::tools {

/// A temporary folder that goes when the object does.
class ScratchFiles {
 public:
  ScratchFiles() { check(::mkdtemp(folder_.data()) != nullptr, "a temporary folder can be made"); }
  ScratchFiles(const ScratchFiles&) = delete;
  ScratchFiles& operator=(const ScratchFiles&) = delete;
  ~ScratchFiles() { std::filesystem::remove_all(folder_); }

  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, std::string_view bytes) const {
    std::string path = folder_ + "/" + name;
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "streamhub-test-XXXXXX";
};

}  // namespace streamhub::tools
