#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "common/result.hpp"
#include "common/time.hpp"

namespace streamhub::tools {

/// A program that runs in this process's group, with its output in a file. It does not hear Ctrl-C, so that its parent
/// can stop several in order; and it is killed when this object, or the thread that started it, ends.
class ChildProcess {
 public:
  /// The first word is the program's path. There is no shell.
  static Result<ChildProcess> start(const std::vector<std::string>& command, const std::filesystem::path& log);

  ChildProcess(ChildProcess&& other) noexcept;
  ChildProcess& operator=(ChildProcess&&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t pid() const { return pid_; }

  /// How it ended, in words. Nothing while it runs.
  const std::optional<std::string>& end();

  /// The last line of its output, if any.
  [[nodiscard]] std::string last_words() const;

  void terminate();

  /// Kills it if it is still running then.
  void wait_until(Time deadline);

 private:
  ChildProcess(pid_t pid, std::filesystem::path log) : pid_(pid), log_(std::move(log)) {}
  void reap(int options);

  pid_t pid_;
  std::filesystem::path log_;
  std::optional<std::string> end_;
};

}  // namespace streamhub::tools
