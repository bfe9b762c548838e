// Each instance has a store of its own, since only a whole store can be freed.

#include "security/sandbox/wasmtime_instance.hpp"

#include <cstring>
#include <utility>

#include "security/sandbox/globals.hpp"

namespace streamhub::security::wasm {
namespace {

constexpr std::int64_t most_table_elements = 16'384;

/// Wasmtime's words on one line. They may quote the module.
std::string tidied(wasm_message_t message) {
  std::string words;
  for (const char letter : view_of(message)) {
    const bool is_space = letter == ' ' || letter == '\n' || letter == '\0';
    if (!is_space || !words.ends_with(' ')) words += is_space ? ' ' : letter;
  }
  wasm_byte_vec_delete(&message);
  if (words.ends_with(' ')) words.pop_back();
  return excerpt(words, 400);
}

std::string reason_for(const wasm_trap_t& trap) {
  wasmtime_trap_code_t code = WASMTIME_TRAP_CODE_INTERRUPT;
  wasmtime_trap_code(&trap, &code);
  switch (code) {
    case WASMTIME_TRAP_CODE_OUT_OF_FUEL: return "it has used up the fuel of one turn (units.fuel)";
    case WASMTIME_TRAP_CODE_STACK_OVERFLOW: return "its calls are nested too deeply";
    case WASMTIME_TRAP_CODE_MEMORY_OUT_OF_BOUNDS: return "it has reached outside its memory, or overrun its stack";
    case WASMTIME_TRAP_CODE_INTEGER_DIVISION_BY_ZERO: return "it has divided by zero";
    case WASMTIME_TRAP_CODE_UNREACHABLE_CODE_REACHED: return "it has trapped";
    default: break;
  }
  wasm_message_t message;
  wasm_trap_message(&trap, &message);
  return "it has trapped: " + tidied(message);
}

constexpr std::size_t piece_size = 4 * kibibyte;
constexpr std::array<char, piece_size> zeros{};

Image image_of(std::span<const char> memory) {
  Image image{memory.size()};
  for (std::uint32_t piece = 0; piece < memory.size() / piece_size; ++piece) {
    if (std::memcmp(&memory[piece * piece_size], zeros.data(), piece_size) == 0) continue;
    image.pieces.push_back(piece);
    image.bytes.append(&memory[piece * piece_size], piece_size);
  }
  return image;
}

/// Pages that have never been written stay without memory behind them.
void copy_pieces(const Image& image, std::span<char> memory) {
  for (std::size_t piece = 0, taken = 0; piece < memory.size() / piece_size; ++piece) {
    const bool is_stored = taken < image.pieces.size() && image.pieces[taken] == piece;
    const char* const from = is_stored ? &image.bytes[piece_size * taken++] : zeros.data();
    char* const to = &memory[piece * piece_size];
    if (std::memcmp(to, from, piece_size) != 0) std::memcpy(to, from, piece_size);
  }
}

class WasmInstance final : public Instance {
 public:
  WasmInstance(wasm_engine_t& engine, Host& host, std::size_t memory_limit)
      : host_(host),
        memory_limit_(memory_limit),
        store_(wasmtime_store_new(&engine, this, nullptr)),
        context_(wasmtime_store_context(store_.get())) {
    wasmtime_store_limiter(store_.get(), static_cast<std::int64_t>(memory_limit), most_table_elements, 1, 1, 1);
  }

  Result<> link(const wasmtime_instance_pre_t& module, std::size_t globals) {
    wasmtime_instance_t instance;
    wasm_trap_t* trap = nullptr;
    // Filling its memory takes fuel, but the size of the module bounds that.
    wasmtime_context_set_fuel(context_, INT64_MAX);
    STREAMHUB_TRY(outcome(wasmtime_instance_pre_instantiate(&module, context_, &instance, &trap), trap));
    const auto exported = [&](std::string_view name) {
      wasmtime_extern_t item;
      check(wasmtime_instance_export_get(context_, &instance, name.data(), name.size(), &item), "it has the export");
      return item.of;
    };
    entry_ = exported(entry_name).func;
    memory_ = exported("memory").memory;
    for (std::size_t nth = 0; nth < globals; ++nth) globals_.push_back(exported(ExposedModule::name_of(nth)).global);
    return {};
  }

  Result<> enter(unit::Entry entry, std::int32_t argument, std::uint64_t& fuel) override {
    std::array<wasmtime_val_raw_t, 2> arguments{{{.i32 = static_cast<std::int32_t>(entry)}, {.i32 = argument}}};
    wasm_trap_t* trap = nullptr;
    wasmtime_context_set_fuel(context_, fuel);
    wasmtime_error_t* const error =
        wasmtime_func_call_unchecked(context_, &entry_, arguments.data(), arguments.size(), &trap);
    wasmtime_context_get_fuel(context_, &fuel);
    if (error == nullptr && trap == nullptr) return {};
    Result<> failed = outcome(error, trap);
    if (!fault_.empty()) return failure("{}", fault_);
    if (memory_size() + page_size <= memory_limit_) return failed;
    return failure("{}, with all the memory that it may have (units.memory)", failed.error().message);
  }

  std::span<char> bytes_at(std::uint64_t address, std::uint64_t size) override {
    if (!is_known(address, size)) look_again(address, size);
    return known_.subspan(address, size);
  }

  [[nodiscard]] std::size_t memory_size() const override { return wasmtime_memory_data_size(context_, &memory_); }

  [[nodiscard]] Image save() const override {
    Image image = image_of(memory());
    for (const wasmtime_global_t& global : globals_) {
      wasmtime_val_t value{};
      wasmtime_global_get(context_, &global, &value);
      std::memcpy(image.globals.emplace_back().data(), &value.of, sizeof(wasmtime_v128));
    }
    return image;
  }

  Result<> restore(const Image& image) override {
    if (image.memory_size < memory_size() || image.memory_size % page_size != 0 ||
        image.bytes.size() != image.pieces.size() * piece_size || image.globals.size() != globals_.size())
      return failure("the image does not fit the instance");
    if (std::uint64_t pages = (image.memory_size - memory_size()) / page_size; pages > 0)
      STREAMHUB_TRY(checked(wasmtime_memory_grow(context_, &memory_, pages, &pages)));
    copy_pieces(image, memory());
    for (std::size_t nth = 0; nth < globals_.size(); ++nth) {
      wasmtime_val_t value{};
      wasmtime_global_get(context_, &globals_[nth], &value);
      std::memcpy(&value.of, image.globals[nth].data(), sizeof(wasmtime_v128));
      STREAMHUB_TRY(checked(wasmtime_global_set(context_, &globals_[nth], &value)));
    }
    return {};
  }

  /// No exception may cross the frames of the unit.
  wasm_trap_t* serve(const Signature& called, wasmtime_val_raw_t* values) noexcept {
    Arguments arguments{};
    for (std::size_t index = 0; index < called.arity; ++index)
      arguments[index] = static_cast<std::uint32_t>(values[index].i32);
    try {
      values[0].i32 = host_.serve(called.import, arguments);
      return nullptr;
    } catch (const Fault& fault) {
      fault_ = fmt::format("in {}, {}", called.name, fault.reason);
      return wasmtime_trap_new_code(WASMTIME_TRAP_CODE_INTERRUPT);
    }
  }

 private:
  static Result<> outcome(wasmtime_error_t* error, wasm_trap_t*& trap) {
    const Owned<wasm_trap_t, wasm_trap_delete> owned(std::exchange(trap, nullptr));
    return owned ? failure("{}", reason_for(*owned)) : checked(error);
  }

  [[nodiscard]] bool is_known(std::uint64_t address, std::uint64_t size) const {
    return address <= known_.size() && size <= known_.size() - address;
  }

  [[gnu::noinline]] void look_again(std::uint64_t address, std::uint64_t size) {
    known_ = memory();
    if (!is_known(address, size))
      throw Fault{fmt::format("it has passed {} bytes at {}, which lie outside its memory", size, address)};
  }

  [[nodiscard]] std::span<char> memory() const {
    return {reinterpret_cast<char*>(wasmtime_memory_data(context_, &memory_)), memory_size()};
  }

  Host& host_;
  std::size_t memory_limit_;
  Owned<wasmtime_store_t, wasmtime_store_delete> store_;
  wasmtime_context_t* context_;
  wasmtime_func_t entry_{};
  wasmtime_memory_t memory_{};
  std::vector<wasmtime_global_t> globals_;
  std::span<char> known_;  // memory grows, but never moves
  std::string fault_;
};

}  // namespace

Result<> checked(wasmtime_error_t* error) {
  if (error == nullptr) return {};
  wasm_message_t message;
  wasmtime_error_message(error, &message);
  wasmtime_error_delete(error);
  return bad_input("Wasmtime says {}", tidied(message));
}

wasm_trap_t* on_import(void* signature, wasmtime_caller_t* caller, wasmtime_val_raw_t* values,
                       std::size_t /*count*/) noexcept {
  auto* const instance = static_cast<WasmInstance*>(wasmtime_context_get_data(wasmtime_caller_context(caller)));
  return instance->serve(*static_cast<const Signature*>(signature), values);
}

Result<std::unique_ptr<Instance>> make_instance(wasm_engine_t& engine, const wasmtime_instance_pre_t& module,
                                                std::size_t globals, std::size_t memory_limit, Host& host) {
  auto instance = std::make_unique<WasmInstance>(engine, host, memory_limit);
  STREAMHUB_TRY(instance->link(module, globals));
  return {std::move(instance)};
}

}  // namespace streamhub::security::wasm
