#include "tests/support/native_units.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

namespace streamhub::native {
namespace {

using security::Import;

/// About what a short turn in WebAssembly takes.
constexpr std::uint64_t fuel_of_a_turn = 1000;

/// Handles from here on are tags that the kernel has never heard of.
constexpr std::int32_t first_fake_tag = 1 << 24;

auto& makers() {
  static std::map<std::string, std::function<std::unique_ptr<Body>()>, std::less<>> all;
  return all;
}

/// An image names a copy of the body, which stays in this process.
class Shelf {
 public:
  static std::string put(const Body& body) {
    const std::scoped_lock lock(mutex);
    bodies.push_back(body.copy());
    return fmt::format("{:20}", bodies.size() - 1);
  }

  static std::unique_ptr<Body> get(const std::string& image) {
    const std::scoped_lock lock(mutex);
    return bodies.at(std::stoul(image))->copy();
  }

 private:
  static inline std::mutex mutex;
  static inline std::vector<std::unique_ptr<Body>> bodies;
};

class NativeInstance final : public security::Instance {
 public:
  NativeInstance(security::Host& host, std::unique_ptr<Body> body, Labels labels)
      : host_(host), body_(std::move(body)), labels_(labels) {}

  Result<> enter(unit::Entry entry, std::int32_t argument, std::uint64_t& fuel) override {
    fuel -= fuel_of_a_turn;
    NativeInstance* const caller = std::exchange(running, this);
    Result<> outcome;
    try {
      body_->enter(entry, argument);
    } catch (const security::Fault& fault) {
      outcome = failure("{}", fault.reason);
    }
    running = caller;
    return outcome;
  }

  std::span<char> bytes_at(std::uint64_t address, std::uint64_t size) override {
    return {reinterpret_cast<char*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] std::size_t memory_size() const override { return 0; }
  [[nodiscard]] security::Image save() const override { return {.bytes = Shelf::put(*body_)}; }

  Result<> restore(const security::Image& image) override {
    body_ = Shelf::get(image.bytes);
    return {};
  }

  static std::int32_t serve(Import import, security::Arguments arguments) {
    return running->labels_ == Labels::checked ? running->host_.serve(import, arguments)
                                               : running->serve_without_labels(import, arguments);
  }

 private:
  std::int32_t serve_without_labels(Import import, security::Arguments& arguments) {
    static std::atomic<std::int32_t> last_tag = first_fake_tag;
    unit::abi::Birth birth;
    switch (import) {
      case Import::make_tag: return ++last_tag;
      case Import::find_tag:
      case Import::read_tag: return first_fake_tag;
      case Import::tag_name: {
        auto& room = *reinterpret_cast<unit::abi::Span*>(bytes_at(arguments[1], 0).data());
        room.size = fmt::format_to_n(bytes_at(room.address, 0).data(), room.size, "~u{:013}", arguments[0]).size;
        return 0;
      }
      case Import::attach_privilege:
      case Import::hide_sender:
      case Import::change_out_label:
      case Import::change_in_out_label: return 0;
      case Import::close:
        if (arguments[0] >= first_fake_tag) return 0;
        break;
      case Import::add_part:
      case Import::subscribe: arguments[4] = 0; break;
      case Import::instantiate_unit:
        std::memcpy(&birth, bytes_at(arguments[2], 0).data(), sizeof birth);
        birth.label = {};
        arguments[2] = reinterpret_cast<std::uintptr_t>(&birth);
        break;
      default: break;
    }
    return host_.serve(import, arguments);
  }

  static inline thread_local NativeInstance* running = nullptr;

  security::Host& host_;
  std::unique_ptr<Body> body_;
  Labels labels_;
};

class NativeProgram final : public security::Program {
 public:
  NativeProgram(std::function<std::unique_ptr<Body>()> make, Labels labels) : make_(std::move(make)), labels_(labels) {}

  [[nodiscard]] Result<std::unique_ptr<security::Instance>> instantiate(security::Host& host) const override {
    return {std::make_unique<NativeInstance>(host, make_(), labels_)};
  }

 private:
  std::function<std::unique_ptr<Body>()> make_;
  Labels labels_;
};

class NativeCompiler final : public security::Compiler {
 public:
  NativeCompiler(Labels labels, std::shared_ptr<const Compiler> others) : labels_(labels), others_(std::move(others)) {}

  [[nodiscard]] Result<std::shared_ptr<const security::Program>> compile(std::string_view module) const override {
    if (const auto found = makers().find(module); found != makers().end())
      return {std::make_shared<NativeProgram>(found->second, labels_)};
    return others_ ? others_->compile(module) : bad_input("there is no such native unit");
  }

 private:
  Labels labels_;
  std::shared_ptr<const Compiler> others_;
};

template <typename Value>
std::uint64_t word_of(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint32_t>(value);
  }
}

template <Import Which, typename... Parameters>
std::int32_t forward(Parameters... values) {
  return NativeInstance::serve(Which, {word_of(values)...});
}

}  // namespace

void define(const std::string& module, std::function<std::unique_ptr<Body>()> make) {
  makers()[module] = std::move(make);
}

std::shared_ptr<const security::Compiler> compiler(Labels labels, std::shared_ptr<const security::Compiler> others) {
  return std::make_shared<NativeCompiler>(labels, std::move(others));
}

}  // namespace streamhub::native

namespace streamhub::unit::abi {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define STREAMHUB_DEFINE(name, parameters) int32_t(*const name) parameters = native::forward<security::Import::name>;
STREAMHUB_UNIT_IMPORTS(STREAMHUB_DEFINE)
#undef STREAMHUB_DEFINE

}  // namespace streamhub::unit::abi
