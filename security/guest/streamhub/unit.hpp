// Write a StreamHub unit: derive from Unit, name the class in STREAMHUB_UNIT, and run `streamhub unit build`.
// docs/units.md explains. This header needs no library.
//
// Tags, events, subscriptions, children and capabilities are handles. They are plain numbers that may be copied, and
// each counts towards the unit's limit until it is closed. One that is false holds the Status of a call that failed.

#pragma once

#include <streamhub/unit_abi.hpp>
#include <streamhub/unit_text.hpp>

namespace streamhub::unit {

struct Handle {
  explicit operator bool() const { return number > 0; }
  bool operator==(const Handle&) const = default;
  [[nodiscard]] Status status() const { return number > 0 ? Status::ok : Status{number}; }

  /// Lets go of what it names: a tag's privileges, a subscription, or a child, which ends.
  void close() {
    if (number > 0) abi::close(number);
    number = static_cast<int32_t>(Status::absent);
  }

  int32_t number = static_cast<int32_t>(Status::absent);
};

struct Tag : Handle {
  /// A new one, with all rights.
  static Tag make() { return {{abi::make_tag()}}; }

  /// With the rights that the unit has been given over it, if any.
  static Tag named(Text name) { return {{abi::find_tag(name.data, name.size)}}; }

  [[nodiscard]] String<128> name() const {
    String<128> text;
    abi::Span room = text.room();
    abi::tag_name(number, &room);
    text.filled(room);
    return text;
  }
};

template <typename Item, uint32_t Room = 8>
struct Few {
  Few() = default;
  template <typename... Rest>
  Few(Item first, Rest... rest) : items{first, rest...}, size(1 + sizeof...(rest)) {}

  [[nodiscard]] abi::Span span() const { return span_of(items, size); }

  Item items[Room];  // NOLINT(*-avoid-c-arrays)
  uint32_t size = 0;
};

/// What is asked for. The host adds the secrecy of the unit's output label, and keeps only the integrity of that.
struct Label {
  [[nodiscard]] abi::Label raw() const { return {secrecy.span(), integrity.span()}; }

  Few<Tag> secrecy;
  Few<Tag> integrity;
};

struct Value : abi::Value {
  Value() = default;
  Value(bool truth) : abi::Value{Kind::boolean, truth ? 1 : 0} {}
  Value(int32_t whole) : Value(int64_t{whole}) {}
  Value(int64_t whole) : abi::Value{Kind::integer, whole} {}
  Value(double number) : abi::Value{Kind::real, 0, number} {}
  Value(Text words) : abi::Value{Kind::text, 0, 0, span_of(words.data, words.size)} {}
  Value(const char* words) : Value(Text(words)) {}
  template <uint32_t Room>
  Value(const String<Room>& words) : Value(Text(words)) {}

  /// An object or an array.
  static Value json(Text source) {
    Value value(source);
    value.kind = Kind::json;
    return value;
  }
};

/// One that has been received, or one that is being made. A part is a top-level attribute with a label.
///
/// Version 0 of a part is the publisher's, and version 1 is one that has been added in flight. A part that the unit may
/// not read is absent, and what is absent reads as zero.
struct Event : Handle {
  static Event create(Text channel = "default") { return {{abi::create_event(channel.data, channel.size)}}; }

  /// A new event for the same channel, with the parts that the unit cannot read too, but without privileges.
  [[nodiscard]] Event clone() const { return {{abi::clone_event(number, nullptr)}}; }
  [[nodiscard]] Event clone(const Label& label) const {
    const abi::Label raw = label.raw();
    return {{abi::clone_event(number, &raw)}};
  }

  /// The event that is being handled lasts until the next. This gives one that lasts until it is closed, without
  /// the parts that the unit cannot read if those have more than 4 KiB.
  [[nodiscard]] Event keep() const { return {{abi::keep_event(number)}}; }

  /// Without a label, it has the output label. If any of these fails, so does `publish` or `release`.
  Event add(Text name, const Value& value) const {  // NOLINT(modernize-use-nodiscard)
    abi::add_part(number, name.data, name.size, &value, nullptr);
    return *this;
  }
  Event add(Text name, const Value& value, const Label& label) const {  // NOLINT(modernize-use-nodiscard)
    const abi::Label raw = label.raw();
    abi::add_part(number, name.data, name.size, &value, &raw);
    return *this;
  }
  Event remove(Text name) const {  // NOLINT(modernize-use-nodiscard)
    abi::del_part(number, name.data, name.size);
    return *this;
  }
  Event attach_privilege(Text name, Tag tag, int32_t its_rights) const {  // NOLINT(modernize-use-nodiscard)
    abi::attach_privilege(number, name.data, name.size, tag.number, its_rights);
    return *this;
  }
  Event hide_sender(Tag tag) const {  // NOLINT(modernize-use-nodiscard)
    abi::hide_sender(number, tag.number);
    return *this;
  }
  Event set_payload(Text bytes) const {  // NOLINT(modernize-use-nodiscard)
    abi::set_payload(number, bytes.data, bytes.size);
    return *this;
  }

  /// Closes it too. Whether anybody receives it is not told.
  Status publish() const { return Status{abi::publish(number)}; }  // NOLINT(modernize-use-nodiscard)

  /// Sends a received event on, with the parts that were added to it, to those who may read them. Once a handle.
  Status release() const { return Status{abi::release(number)}; }  // NOLINT(modernize-use-nodiscard)

  /// A name with dots reaches into objects. A number fills both `integer` and `real`.
  [[nodiscard]] Value read(Text name, int32_t version = 0, abi::Span room = {}) const {
    Value value;
    value.text = room;
    if (abi::read_part(number, name.data, name.size, version, &value) != 0) value = {};
    return value;
  }
  [[nodiscard]] bool has(Text name, int32_t version = 0) const { return read(name, version).kind != Kind::null; }
  [[nodiscard]] int64_t integer(Text name, int32_t version = 0) const { return read(name, version).integer; }
  [[nodiscard]] double real(Text name, int32_t version = 0) const { return read(name, version).real; }

  /// An object or an array comes as JSON.
  template <uint32_t Room = 64>
  [[nodiscard]] String<Room> text(Text name, int32_t version = 0) const {
    String<Room> words;
    words.filled(read(name, version, words.room()).text);
    return words;
  }

  /// The tag that a part names, with the privileges over it that the part carries.
  [[nodiscard]] Tag tag(Text name, int32_t version = 0) const {
    return {{abi::read_tag(number, name.data, name.size, version)}};
  }

  /// The tags of a part's label, from 0 until one is false.
  [[nodiscard]] Tag label(Text name, Component component, int32_t index, int32_t version = 0) const {
    return {{abi::read_label(number, name.data, name.size, version, component, index)}};
  }

  template <uint32_t Room>
  [[nodiscard]] String<Room> payload() const {
    String<Room> bytes;
    abi::Span room = bytes.room();
    abi::read_payload(number, &room);
    bytes.filled(room);
    return bytes;
  }

  /// Both are empty if the unit may not know.
  struct Sender {
    String<128> service;
    String<128> process;
  };
  [[nodiscard]] Sender sender() const {
    Sender who;
    abi::Span service = who.service.room();
    abi::Span process = who.process.room();
    abi::read_sender(number, &service, &process);
    who.service.filled(service);
    who.process.filled(process);
    return who;
  }
};

constexpr Event present_event{{abi::present_event}};

struct Subscription : Handle {};

/// It is active when this returns.
inline Subscription subscribe(Text filter, Text channel = "default") {
  return {{abi::subscribe(channel.data, channel.size, filter.data, filter.size, 0)}};
}

/// Its events go to copies of the unit as that is at the end of this turn: one for each secrecy that the unit could
/// take on to read them. The unit itself learns nothing.
inline Subscription subscribe_managed(Text filter, Text channel = "default") {
  return {{abi::subscribe(channel.data, channel.size, filter.data, filter.size, 1)}};
}

/// Makes the next event that waits the `present_event`, and gives its subscription. It is false if none waits: a unit
/// blocks by returning.
inline Subscription get_event() { return {{abi::get_event()}}; }

enum class Change : bool { remove, add };

inline Status change_out_label(Component component, Change change, Tag tag) {
  return Status{abi::change_out_label(component, static_cast<int32_t>(change), tag.number)};
}

inline Status change_in_out_label(Component component, Change change, Tag tag) {
  return Status{abi::change_in_out_label(component, static_cast<int32_t>(change), tag.number)};
}

/// To read under a tag and publish without it, which takes both `add` and `remove`.
inline Status read_under(Tag tag) {
  const Status raised = change_in_out_label(Component::secrecy, Change::add, tag);
  return raised == Status::ok ? change_out_label(Component::secrecy, Change::remove, tag) : raised;
}

struct Grant {
  Tag tag;
  int32_t rights = 0;
};

struct Birth {
  /// The child gets the secrecy in both its labels, with that of the parent's output. It reads only what has the
  /// integrity.
  Label label;
  Few<Grant> grants;
  Event arguments;  ///< One that is being made. It is closed.
  int32_t descendants = 0;
};

struct Child : Handle {};

/// Of a deployed module, as NAME or NAME@SERVICE. The empty name is this unit's own. It starts after this turn.
inline Child instantiate_unit(Text module, const Birth& birth = {}) {
  const abi::Birth raw{birth.label.raw(), birth.grants.span(), birth.arguments ? birth.arguments.number : 0,
                       birth.descendants};
  return {{abi::instantiate_unit(module.data, module.size, &raw)}};
}

struct Capability;

/// What a call takes or gives. Bytes are copied, and capabilities pass by reference.
template <typename Data>
struct Parcel;

struct Capability : Handle {
  /// Whoever holds it can call this unit's `on_call` with that method.
  static Capability offer(int32_t method) { return {{abi::offer(method)}}; }

  /// From the repository. The empty service is the unit's own.
  static Capability lookup(Text name, Text service = "") {
    return {{abi::lookup(service.data, service.size, name.data, name.size)}};
  }

  // NOLINTBEGIN(modernize-use-nodiscard)
  Status bind(Text name) const { return Status{abi::bind(number, name.data, name.size)}; }

  /// For every holder, at once. Only the unit that has offered it can.
  Status revoke() const { return Status{abi::revoke(number)}; }

  Status call() const { return Status{abi::call(number, nullptr, nullptr)}; }

  template <typename In, typename Out>
  Status call(const Parcel<In>& arguments, Parcel<Out>& result) const {
    const abi::Parcel sent = arguments.raw();
    return result.fill([&](abi::Parcel* room) { return abi::call(number, &sent, room); });
  }
  // NOLINTEND(modernize-use-nodiscard)
};

template <typename Data>
struct Parcel {
  [[nodiscard]] abi::Parcel raw() const { return {span_of(&data, sizeof data), capabilities.span()}; }

  Status fill(auto from_host) {
    abi::Parcel room{span_of(&data, sizeof data), span_of(capabilities.items, sizeof capabilities.items / 4)};
    const Status status{from_host(&room)};
    capabilities.size = status == Status::ok ? static_cast<uint32_t>(room.capabilities.size) : 0;
    return status;
  }

  Data data{};
  Few<Capability> capabilities;
};

/// Both for `on_call`.
template <typename Data>
Status take_arguments(Parcel<Data>& arguments) {
  return arguments.fill(abi::take_arguments);
}

template <typename Data>
Status set_result(const Parcel<Data>& result) {
  const abi::Parcel raw = result.raw();
  return Status{abi::set_result(&raw)};
}

/// For `streamhub unit logs`, under the output label.
inline void log(Text line) { abi::log(line.data, line.size); }

/// Ends the unit. It does not return.
inline void stop() { abi::stop(); }

/// Hide those of these that the unit needs. Each call is a turn, with fuel of its own.
struct Unit {
  void start(Event /*arguments*/) {}
  void on_event(Event /*event*/, Subscription /*subscription*/) {}
  /// Events may have been lost, or the unit has started afresh.
  void on_gap() {}
  void on_call(int32_t /*method*/) {}
};

template <typename Derived>
void enter(Derived& unit, Entry entry, int32_t argument) {
  switch (entry) {
    case Entry::start: unit.start(present_event); break;
    case Entry::event: unit.on_event(present_event, Subscription{{argument}}); break;
    case Entry::gap: unit.on_gap(); break;
    case Entry::call: unit.on_call(argument); break;
  }
}

}  // namespace streamhub::unit

#ifdef __wasm__

#define STREAMHUB_UNIT(Class)                                                                                   \
  extern "C" void __wasm_call_ctors();                                                                          \
  [[clang::no_destroy]] static Class the_unit;                                                                  \
  extern "C" __attribute__((export_name("streamhub_enter"))) void streamhub_enter(streamhub::unit::Entry entry, \
                                                                                  int32_t argument) {           \
    if (entry == streamhub::unit::Entry::start) __wasm_call_ctors();                                            \
    streamhub::unit::enter(the_unit, entry, argument);                                                          \
  }

#elif !defined(STREAMHUB_UNIT)

/// For editors and linters, which do not compile for WebAssembly.
#define STREAMHUB_UNIT(Class) [[maybe_unused]] constexpr auto streamhub_enter = streamhub::unit::enter<Class>;

#endif
