#include "libfilter/normal_form/dictionary.hpp"

namespace streamhub::filter {

std::uint32_t Dictionary::hold(std::uint32_t scope, std::string_view spelling) {
  if (const auto known = find(scope, spelling)) {
    ++entries_[*known].holders;
    return *known;
  }
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(entries_.size()));
    entries_.emplace_back();
  }
  const std::uint32_t number = free_.back();
  free_.pop_back();
  entries_[number] = {{scope, std::string(spelling)}, 1};
  numbers_.emplace(entries_[number].word, number);
  return number;
}

void Dictionary::release(std::uint32_t number) {
  Entry& entry = entries_[number];
  if (--entry.holders > 0) return;
  numbers_.erase(entry.word);
  std::string().swap(entry.word.spelling);
  free_.push_back(number);
}

}  // namespace streamhub::filter
