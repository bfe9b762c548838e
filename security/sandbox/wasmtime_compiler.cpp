// Checks a module, and compiles it with Wasmtime.

#include <algorithm>
#include <utility>

#include "security/sandbox/globals.hpp"
#include "security/sandbox/wasmtime_instance.hpp"

namespace streamhub::security {
namespace {

using namespace wasm;

constexpr std::string_view import_module = "streamhub_1";
constexpr std::size_t stack_size = 256 * kibibyte;

template <typename... Parameters>
constexpr std::size_t arity_of(std::int32_t (* /*function*/)(Parameters...)) {
  return sizeof...(Parameters);
}

#define STREAMHUB_SIGNATURE(name, parameters) Signature{Import::name, #name, arity_of(decltype(unit::abi::name)())},
constexpr std::array signatures{STREAMHUB_UNIT_IMPORTS(STREAMHUB_SIGNATURE)};
#undef STREAMHUB_SIGNATURE

using Engine = std::shared_ptr<wasm_engine_t>;

class WasmProgram final : public Program {
 public:
  WasmProgram(Engine engine, wasmtime_instance_pre_t* linked, std::size_t globals, std::size_t memory_limit)
      : engine_(std::move(engine)), linked_(linked), globals_(globals), memory_limit_(memory_limit) {}

  [[nodiscard]] Result<std::unique_ptr<Instance>> instantiate(Host& host) const override {
    return make_instance(*engine_, *linked_, globals_, memory_limit_, host);
  }

 private:
  Engine engine_;
  Owned<wasmtime_instance_pre_t, wasmtime_instance_pre_delete> linked_;
  std::size_t globals_;
  std::size_t memory_limit_;
};

bool is_function(const wasm_externtype_t* type, std::size_t parameters, std::size_t results) {
  const auto has_integers = [](const wasm_valtype_vec_t* types, std::size_t count) {
    return types->size == count && std::all_of(types->data, types->data + count,
                                               [](const auto* one) { return wasm_valtype_kind(one) == WASM_I32; });
  };
  const wasm_functype_t* const function = wasm_externtype_as_functype_const(type);
  return function != nullptr && has_integers(wasm_functype_params(function), parameters) &&
         has_integers(wasm_functype_results(function), results);
}

Result<> check_imports(const wasmtime_module_t& module) {
  wasm_importtype_vec_t imports;
  wasmtime_module_imports(&module, &imports);
  const Owned<wasm_importtype_vec_t, wasm_importtype_vec_delete> owned(&imports);
  for (const wasm_importtype_t* const import : std::span(imports.data, imports.size)) {
    const std::string_view from = view_of(*wasm_importtype_module(import));
    const std::string_view name = view_of(*wasm_importtype_name(import));
    const auto* const known = std::ranges::find(signatures, name, &Signature::name);
    if (from != import_module || known == signatures.end())
      return bad_input("it asks for the import {} of {}, which no unit is granted", excerpt(name), excerpt(from));
    if (!is_function(wasm_importtype_type(import), known->arity, 1))
      return bad_input("its import {} must take {} i32 and give one", name, known->arity);
  }
  return {};
}

Result<> check_exports(const wasmtime_module_t& module, std::size_t memory_limit) {
  wasm_exporttype_vec_t exports;
  wasmtime_module_exports(&module, &exports);
  const Owned<wasm_exporttype_vec_t, wasm_exporttype_vec_delete> owned(&exports);
  bool has_entry = false;
  const wasm_memorytype_t* memory = nullptr;
  for (const wasm_exporttype_t* const one : std::span(exports.data, exports.size)) {
    const std::string_view name = view_of(*wasm_exporttype_name(one));
    if (name == entry_name) has_entry = is_function(wasm_exporttype_type(one), 2, 0);
    if (name == "memory") memory = wasm_externtype_as_memorytype_const(wasm_exporttype_type(one));
  }
  if (!has_entry || memory == nullptr)
    return bad_input("it must export its memory and {}, as STREAMHUB_UNIT has it do", entry_name);
  const std::uint64_t needed = wasmtime_memorytype_minimum(memory) * page_size;
  if (needed <= memory_limit) return {};
  return bad_input("it needs {} of memory, over the limit of {} (units.memory)", format_bytes(needed),
                   format_bytes(memory_limit));
}

/// With tables that cannot change and no passive segments, the memory and the globals are all of an instance's state.
Engine make_engine(std::size_t memory_limit) {
  wasm_config_t* const config = wasm_config_new();
  for (const auto allow :
       {wasmtime_config_wasm_threads_set, wasmtime_config_wasm_gc_set, wasmtime_config_wasm_function_references_set,
        wasmtime_config_wasm_reference_types_set, wasmtime_config_wasm_bulk_memory_set,
        wasmtime_config_wasm_exceptions_set, wasmtime_config_wasm_relaxed_simd_set,
        wasmtime_config_wasm_multi_memory_set, wasmtime_config_wasm_memory64_set})
    allow(config, false);
  wasmtime_config_consume_fuel_set(config, true);
  wasmtime_config_max_wasm_stack_set(config, stack_size);
  wasmtime_config_parallel_compilation_set(config, false);
  wasmtime_config_native_unwind_info_set(config, false);
  // By default, each instance would reserve 4 GiB of addresses, and each module keep a file open.
  wasmtime_config_memory_reservation_set(config, ((memory_limit / page_size) + 1) * page_size);
  wasmtime_config_memory_guard_size_set(config, page_size);
  wasmtime_config_memory_may_move_set(config, false);
  wasmtime_config_memory_init_cow_set(config, false);
  return {wasm_engine_new_with_config(config), wasm_engine_delete};
}

wasm_functype_t* function_type(std::size_t arity) {
  const auto integers = [](std::size_t count) {
    wasm_valtype_vec_t types;
    wasm_valtype_vec_new_uninitialized(&types, count);
    std::generate_n(types.data, count, wasm_valtype_new_i32);
    return types;
  };
  wasm_valtype_vec_t parameters = integers(arity);
  wasm_valtype_vec_t results = integers(1);
  return wasm_functype_new(&parameters, &results);
}

class WasmCompiler final : public Compiler {
 public:
  explicit WasmCompiler(std::size_t memory_limit)
      : memory_limit_(memory_limit), engine_(make_engine(memory_limit)), linker_(wasmtime_linker_new(engine_.get())) {
    for (Signature& signature : linked_signatures) {
      const Owned<wasm_functype_t, wasm_functype_delete> type(function_type(signature.arity));
      checked(wasmtime_linker_define_func_unchecked(linker_.get(), import_module.data(), import_module.size(),
                                                    signature.name.data(), signature.name.size(), type.get(), on_import,
                                                    &signature, nullptr))
          .value();
    }
  }

  [[nodiscard]] Result<std::shared_ptr<const Program>> compile(std::string_view module) const override {
    const auto bytes_of = [](std::string_view text) { return reinterpret_cast<const std::uint8_t*>(text.data()); };
    if (!module.starts_with(std::string_view("\0asm", 4)))
      return bad_input("it is no WebAssembly module; make one with streamhub unit build");
    if (const auto valid = checked(wasmtime_module_validate(engine_.get(), bytes_of(module), module.size())); !valid)
      return valid.error().at("it is not valid WebAssembly 1.0");
    const auto exposed = ExposedModule::of(module);
    if (!exposed) return exposed.error();

    wasmtime_module_t* compiled = nullptr;
    STREAMHUB_TRY(
        checked(wasmtime_module_new(engine_.get(), bytes_of(exposed->bytes), exposed->bytes.size(), &compiled)));
    const Owned<wasmtime_module_t, wasmtime_module_delete> owned(compiled);
    STREAMHUB_TRY(check_imports(*compiled));
    STREAMHUB_TRY(check_exports(*compiled, memory_limit_));
    wasmtime_instance_pre_t* linked = nullptr;
    STREAMHUB_TRY(checked(wasmtime_linker_instantiate_pre(linker_.get(), compiled, &linked)));
    return {std::make_shared<WasmProgram>(engine_, linked, exposed->globals, memory_limit_)};
  }

 private:
  static inline std::array linked_signatures = signatures;  // Wasmtime wants pointers that are not const

  std::size_t memory_limit_;
  Engine engine_;
  Owned<wasmtime_linker_t, wasmtime_linker_delete> linker_;
};

}  // namespace

Result<> check_sandbox() { return {}; }

Result<std::shared_ptr<const Compiler>> make_compiler(std::size_t memory_limit) {
  return {std::make_shared<WasmCompiler>(memory_limit)};
}

}  // namespace streamhub::security
