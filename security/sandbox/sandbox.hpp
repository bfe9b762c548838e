// Untrusted code, each piece in a protection domain of its own. It sees its memory and the imports of
// security/guest/streamhub/unit_abi.hpp, and nothing else: no files, sockets, clock or shared memory.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <streamhub/unit_abi.hpp>

#include "common/result.hpp"

namespace streamhub::security {

#define STREAMHUB_ENUMERATOR(name, parameters) name,
enum class Import : std::uint8_t { STREAMHUB_UNIT_IMPORTS(STREAMHUB_ENUMERATOR) };
#undef STREAMHUB_ENUMERATOR

/// Numbers and addresses, without their signs extended.
using Arguments = std::array<std::uint64_t, 6>;

/// What a host throws to end the instance that has called it.
struct Fault {
  std::string reason;
};

class Host {
 public:
  virtual ~Host() = default;
  virtual std::int32_t serve(Import import, const Arguments& arguments) = 0;
};

/// All the state of an instance between two turns.
struct Image {
  std::uint64_t memory_size = 0;
  std::vector<std::uint32_t> pieces;  ///< Which pieces of its memory are not all zeros, in order.
  std::string bytes;                  ///< Of those.
  std::vector<std::array<std::uint64_t, 2>> globals;
};

/// For one thread at a time. Destroying it frees all that it has.
class Instance {
 public:
  virtual ~Instance() = default;

  /// Runs one turn, and takes what that has used from `fuel`. After an error it must not be entered again.
  virtual Result<> enter(unit::Entry entry, std::int32_t argument, std::uint64_t& fuel) = 0;

  /// Throws a Fault unless all of them are in its memory.
  virtual std::span<char> bytes_at(std::uint64_t address, std::uint64_t size) = 0;
  [[nodiscard]] virtual std::size_t memory_size() const = 0;

  [[nodiscard]] virtual Image save() const = 0;

  /// Leaves no trace of what it has done. Memory cannot shrink, so it refuses an image with less than it has.
  virtual Result<> restore(const Image& image) = 0;
};

/// A compiled module. Any thread may use it.
class Program {
 public:
  virtual ~Program() = default;

  /// None of its code runs yet. The host must outlive the instance.
  [[nodiscard]] virtual Result<std::unique_ptr<Instance>> instantiate(Host& host) const = 0;
};

/// Any thread may use it.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Refuses a module that is invalid, asks for any other import, or needs more memory than it may have.
  [[nodiscard]] virtual Result<std::shared_ptr<const Program>> compile(std::string_view module) const = 0;
};

/// Says what to install if this program was built without Wasmtime.
Result<> check_sandbox();
Result<std::shared_ptr<const Compiler>> make_compiler(std::size_t memory_limit);

}  // namespace streamhub::security
