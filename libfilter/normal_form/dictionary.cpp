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
  if (spelling.size() > ShortWord::longest) {
    long_numbers_.emplace(entries_[number].word, number);
  } else {
    short_numbers_.emplace(ShortWord(scope, spelling), number);
  }
  return number;
}

void Dictionary::release(std::uint32_t number) {
  Entry& entry = entries_[number];
  if (--entry.holders > 0) return;
  if (entry.word.spelling.size() > ShortWord::longest) {
    long_numbers_.erase(entry.word);
  } else {
    short_numbers_.erase(ShortWord(entry.word.scope, entry.word.spelling));
  }
  std::string().swap(entry.word.spelling);
  free_.push_back(number);
}

std::optional<std::uint32_t> Dictionary::find_long(Word<std::string_view> word) const {
  const auto found = long_numbers_.find(word);
  return found == long_numbers_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace streamhub::filter
