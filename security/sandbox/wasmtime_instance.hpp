// What the compiler and the instances of the sandbox on Wasmtime's C API share.

#pragma once

#include <wasmtime.h>

#include "common/text.hpp"
#include "security/sandbox/sandbox.hpp"

namespace streamhub::security::wasm {

constexpr std::string_view entry_name = "streamhub_enter";
constexpr std::size_t page_size = 64 * kibibyte;

struct Signature {
  Import import;
  std::string_view name;
  std::size_t arity;
};

template <typename Type, void (*Delete)(Type*)>
struct Deleter {
  void operator()(Type* object) const { Delete(object); }
};
template <typename Type, void (*Delete)(Type*)>
using Owned = std::unique_ptr<Type, Deleter<Type, Delete>>;

inline std::string_view view_of(const wasm_name_t& name) { return {name.data, name.size}; }

/// Frees the error, if there is one.
Result<> checked(wasmtime_error_t* error);

/// Passes an instance's call, of the import with this Signature, on to its host.
wasm_trap_t* on_import(void* signature, wasmtime_caller_t* caller, wasmtime_val_raw_t* values,
                       std::size_t count) noexcept;

Result<std::unique_ptr<Instance>> make_instance(wasm_engine_t& engine, const wasmtime_instance_pre_t& module,
                                                std::size_t globals, std::size_t memory_limit, Host& host);

}  // namespace streamhub::security::wasm
