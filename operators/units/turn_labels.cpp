// The imports for tags and labels.

#include <algorithm>

#include "operators/units/turn.hpp"

namespace streamhub::operators::units {
namespace {

using Component = security::Authority::Component;

constexpr std::uint64_t tag_fuel = 1000;
constexpr std::uint64_t fuel_per_listed_tag = 200;
constexpr std::size_t longest_tag = 128;

Component component_of(std::uint64_t word) { return word == 0 ? Component::secrecy : Component::integrity; }

}  // namespace

Turn::Answer Turn::make_tag() {
  if (unit_.service().empty())
    return refuse(bad_input("tags protect nothing where nobody is identified; add [services] to the configuration"));
  const std::string name = security::Notary::name_unit_tag(kernel_.state_.secret, kernel_.next_number());
  kernel_.state_.local_tags[name] = unit_.state.id;
  return add_tag(name, {{name, {true, true, true, true}}});
}

Turn::Answer Turn::find_tag(Word name, Word size) {
  const std::string_view wanted = text_at(name, size);
  const Answer tag = add_tag(wanted);
  return tag.number > 0 ? tag : refuse(bad_input("there is no tag {}", excerpt(wanted)));
}

Turn::Answer Turn::add_tag(std::string_view name, const std::vector<Privilege>& privileges) {
  spend(tag_fuel);
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  const bool could_be_made =
      security::Notary::has_made(name) && name.size() <= longest_tag && std::ranges::all_of(name, is_plain);
  if (!could_be_made && !kernel_.gate_.rules().knows(name)) return Status::absent;
  const std::string tag(name);
  security::Authority& authority = unit_.state.authority;
  authority.hold({tag});
  for (const Privilege& privilege : privileges) {
    authority.hold(privilege);
    authority.drop(tag);
  }
  return add_handle(TagHandle{tag});
}

Turn::Answer Turn::tag_name(Word tag, Word room) {
  write_text(tag_at(tag), room);
  return Status::ok;
}

Turn::Answer Turn::change_out_label(Word component, Word adds, Word tag) {
  return after_relabelling(unit_.state.authority.change_output(component_of(component), adds != 0, tag_at(tag)));
}

Turn::Answer Turn::change_in_out_label(Word component, Word adds, Word tag) {
  return after_relabelling(unit_.state.authority.change_both(component_of(component), adds != 0, tag_at(tag)));
}

Turn::Answer Turn::after_relabelling(const Result<>& outcome) {
  kernel_.relabelled(unit_);
  spend(tag_fuel + (fuel_per_listed_tag * unit_.labels().input.secrecy.size()));
  return outcome ? Status::ok : refuse(outcome.error());
}

Label Turn::label_of(const unit::abi::Label& raw) {
  const auto tags_in = [&](const unit::abi::Span& span) {
    NameSet tags;
    for (const std::int32_t tag : items_at<std::int32_t>(span)) tags.insert(tag_at(tag));
    spend(fuel_per_listed_tag * tags.size());
    return tags;
  };
  return {tags_in(raw.secrecy), tags_in(raw.integrity)};
}

/// Most often it is the one before.
SharedLabel Turn::label_at(Word address) {
  if (address == 0) return nullptr;
  const auto raw = read<unit::abi::Label>(address);
  const auto lists = [&](const unit::abi::Span& span, const NameSet& tags) {
    return std::ranges::equal(items_at<std::int32_t>(span), tags,
                              [&](std::int32_t tag, const std::string& name) { return tag_at(tag) == name; });
  };
  if (last_label_ && lists(raw.secrecy, last_label_->secrecy) && lists(raw.integrity, last_label_->integrity)) {
    spend(fuel_per_listed_tag * (raw.secrecy.size + raw.integrity.size));
  } else {
    last_label_ = std::make_shared<Label>(label_of(raw));
  }
  return last_label_;
}

Rights Turn::rights_of(Word bits) {
  const auto has = [&](std::int32_t right) { return (bits & static_cast<Word>(right)) != 0; };
  return {has(unit::rights::add), has(unit::rights::remove), has(unit::rights::delegate_add),
          has(unit::rights::delegate_remove)};
}

}  // namespace streamhub::operators::units
