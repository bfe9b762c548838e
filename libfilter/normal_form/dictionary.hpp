#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace streamhub::filter {

/// Gives small numbers to words for as long as somebody holds them, and reuses the numbers afterwards. The same
/// spelling in another scope is another word.
class Dictionary {
 public:
  std::uint32_t hold(std::uint32_t scope, std::string_view spelling);
  void release(std::uint32_t number);

  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t scope, std::string_view spelling) const {
    if (spelling.size() > ShortWord::longest) return find_long({scope, spelling});
    const auto found = short_numbers_.find(ShortWord(scope, spelling));
    return found == short_numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::string_view spelling(std::uint32_t number) const { return entries_[number].word.spelling; }

  /// Every number is below this.
  [[nodiscard]] std::size_t capacity() const { return entries_.size(); }
  [[nodiscard]] std::size_t size() const { return entries_.size() - free_.size(); }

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

  /// Most words are short, and as two integers they are hashed and compared without a loop or a call.
  struct ShortWord {
    static constexpr std::size_t longest = 11;

    ShortWord(std::uint32_t scope, std::string_view spelling) {
      const std::size_t size = spelling.size();
      const auto byte = [&](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(spelling[at])}; };
      const auto four = [&](std::size_t at) -> std::uint64_t {
        return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&spelling[at]));
      };
      tail = (std::uint64_t{scope} << 32U) | (size << 24U);
      if (size >= 4) {
        head = four(0) | (four(std::min<std::size_t>(size - 4, 4)) << 32U);
        tail |= four(size - 4) >> 8U;
      } else if (size > 0) {
        head = byte(0) | (byte(size / 2) << 8U) | (byte(size - 1) << 16U);
      }
    }

    bool operator==(const ShortWord&) const = default;
    friend std::size_t hash_value(const ShortWord& word) { return word.head ^ (word.tail * 0x9E37'79B9'7F4A'7C15U); }

    std::uint64_t head = 0;
    std::uint64_t tail = 0;
  };

  struct Entry {
    Word<std::string> word;
    std::size_t holders = 0;
  };

  [[nodiscard]] std::optional<std::uint32_t> find_long(Word<std::string_view> word) const;

  boost::unordered_flat_map<ShortWord, std::uint32_t> short_numbers_;
  boost::unordered_flat_map<Word<std::string>, std::uint32_t, Hash, std::equal_to<>> long_numbers_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> free_;
};

}  // namespace streamhub::filter
