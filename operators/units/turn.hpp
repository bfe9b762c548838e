#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include <boost/container/static_vector.hpp>

#include "operators/units/kernel.hpp"

namespace streamhub::operators::units {

/// One entry into a unit, and all that the unit may ask for during it. security/guest/streamhub/unit.hpp says what each
/// import does. Whatever comes from the unit is checked here: a mistake that a correct unit could make gives a status
/// and a line in its log, and any other throws a security::Fault, which ends it.
class Turn {
 public:
  /// Without a view, the event is judged when it is first read.
  explicit Turn(Unit& unit, MessagePtr present = nullptr, std::optional<View> view = std::nullopt);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { kernel_.turn_ = caller_; }

  /// False if the unit has ended.
  bool run(unit::Entry entry, std::int32_t argument);

  std::int32_t serve(security::Import import, const security::Arguments& arguments);

 private:
  /// An argument: a number, a handle or an address.
  using Word = std::uint64_t;
  using Status = unit::Status;

  /// What a call gives: a handle or a status.
  struct Answer {
    Answer(std::int32_t handle) : number(handle) {}
    Answer(Status status) : number(static_cast<std::int32_t>(status)) {}
    std::int32_t number;
  };

  struct Parcel {
    std::string bytes;
    std::vector<Capability> capabilities;
  };

  static constexpr int most_pulled = 64;

  // turn.cpp
  Answer log(Word text, Word size);
  Answer close(Word handle);
  Answer stop();
  Answer subscribe(Word channel, Word channel_size, Word filter, Word filter_size, Word is_managed);
  Answer get_event();
  Answer instantiate_unit(Word module, Word size, Word birth);
  Result<> allow_addressing(std::string_view service, std::string_view name) const;
  Result<Deployed> module_named(std::string_view name);
  Result<> check_channel(std::string_view channel) const;
  void plant_seeds();

  // turn_events.cpp
  Answer keep_event(Word event);
  Answer create_event(Word channel, Word size);
  Answer clone_event(Word event, Word label);
  Answer add_part(Word event, Word name, Word size, Word value, Word label);
  Answer del_part(Word event, Word name, Word size);
  Answer set_payload(Word event, Word bytes, Word size);
  Answer attach_privilege(Word event, Word name, Word size, Word tag, Word rights);
  Answer hide_sender(Word event, Word tag);
  Answer publish(Word event);
  Answer release(Word event);
  Answer changed(Word event, Draft& draft, const Result<>& outcome);
  Result<std::string> encode(const unit::abi::Value& value);
  Draft& draft_at(Word event);

  // turn_reading.cpp
  Answer read_part(Word event, Word name, Word size, Word version, Word value);
  Answer read_label(Word event, Word name, Word size, Word version, Word component, Word index);
  Answer read_tag(Word event, Word name, Word size, Word version);
  Answer read_sender(Word event, Word service, Word process);
  Answer read_payload(Word event, Word room);
  Received& received_at(Word event);
  View view_of(const Received& event);
  Value part_of(Word event, std::string_view name, Word version);

  // turn_labels.cpp
  Answer make_tag();
  Answer find_tag(Word name, Word size);
  Answer tag_name(Word tag, Word room);
  Answer change_out_label(Word component, Word adds, Word tag);
  Answer change_in_out_label(Word component, Word adds, Word tag);
  Answer after_relabelling(const Result<>& outcome);
  Answer add_tag(std::string_view name, const std::vector<Privilege>& privileges = {});
  const std::string& tag_at(Word tag) { return handles().at<TagHandle>(number(tag)).name; }
  Label label_of(const unit::abi::Label& raw);
  SharedLabel label_at(Word address);
  static Rights rights_of(Word bits);

  // turn_calls.cpp
  Answer offer(Word method);
  Answer revoke(Word capability);
  Answer bind(Word capability, Word name, Word size);
  Answer lookup(Word service, Word service_size, Word name, Word name_size);
  Answer call(Word capability, Word arguments, Word result);
  Answer take_arguments(Word room);
  Answer set_result(Word parcel);
  Result<std::uint64_t> own_offer(Word capability);
  bool may_call(Unit& callee);
  Parcel parcel_at(Word address);
  Status hand_over(const Parcel& parcel, Word room);

  static std::int32_t number(Word word) { return static_cast<std::int32_t>(word); }
  Handles& handles() { return unit_.state.handles; }
  const security::Pass& pass(std::string_view channel) { return kernel_.pass_of(unit_, channel); }

  /// Each ends the unit at its limit.
  void spend(std::uint64_t fuel);
  std::int32_t add_handle(Object object, std::size_t bytes = 0);
  void charge(std::int32_t handle, std::size_t bytes);
  void check_handles();

  /// Logs it.
  Status refuse(const Error& error);

  /// It lies in the unit's memory, so it holds until the unit runs again.
  std::string_view text_at(Word address, Word size);

  /// As much as fits, and the whole size.
  void write_text(std::string_view text, unit::abi::Span& room);
  void write_text(std::string_view text, Word room);

  template <typename Struct>
  Struct read(Word address) {
    Struct copy;
    std::memcpy(&copy, unit_.instance->bytes_at(address, sizeof copy).data(), sizeof copy);
    return copy;
  }

  template <typename Struct>
  void write(Word address, const Struct& value) {
    static_assert(std::has_unique_object_representations_v<Struct> || std::is_same_v<Struct, double>,
                  "padding would leak the host's memory");
    std::memcpy(unit_.instance->bytes_at(address, sizeof value).data(), &value, sizeof value);
  }

  template <typename Item>
  auto items_at(const unit::abi::Span& span) {
    constexpr std::uint64_t most = 64;
    if (span.size > most) throw security::Fault{fmt::format("it has passed a list of more than {} items", most)};
    boost::container::static_vector<Item, most> items;
    for (std::uint64_t index = 0; index < span.size; ++index)
      items.push_back(read<Item>(span.address + (index * sizeof(Item))));
    return items;
  }

  Unit& unit_;
  Kernel& kernel_;
  Turn* caller_;
  Tenancy& payer_;              // the outermost caller's
  std::uint64_t callees_fuel_;  // of all calls since the outermost turn began
  int depth_;
  std::uint64_t spent_ = 0;  // by the host

  Received present_;
  int pulled_ = 0;
  const Message* viewed_ = nullptr;  // while the labels are those of `viewed_under_`
  std::uint64_t viewed_under_ = 0;
  View view_;
  SharedLabel last_label_;
  std::vector<filter::SubscriptionId> unseeded_;
  Parcel arguments_;
  Parcel result_;
};

}  // namespace streamhub::operators::units
