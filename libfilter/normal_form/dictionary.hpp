#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace streamhub::filter {

/// Gives small numbers to words for as long as somebody holds them, and reuses the numbers afterwards. The same
/// spelling in another scope is another word.
class Dictionary {
 public:
  std::uint32_t hold(std::uint32_t scope, std::string_view spelling);
  void release(std::uint32_t number);

  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t scope, std::string_view spelling) const {
    const auto found = numbers_.find(Word<std::string_view>{scope, spelling});
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::string_view spelling(std::uint32_t number) const { return entries_[number].word.spelling; }

  /// Every number is below this.
  [[nodiscard]] std::size_t capacity() const { return entries_.size(); }
  [[nodiscard]] std::size_t size() const { return numbers_.size(); }

 private:
  template <typename Text>
  struct Word {
    std::uint32_t scope = 0;
    Text spelling;

    template <typename Other>
    bool operator==(const Word<Other>& other) const {
      return scope == other.scope && spelling == other.spelling;
    }
  };

  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const auto& word) const {
      return boost::hash<std::string_view>()(word.spelling) + word.scope;
    }
  };

  struct Entry {
    Word<std::string> word;
    std::size_t holders = 0;
  };

  boost::unordered_flat_map<Word<std::string>, std::uint32_t, Hash, std::equal_to<>> numbers_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> free_;
};

}  // namespace streamhub::filter
