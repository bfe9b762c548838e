#include "libfilter/normal_form/vocabulary.hpp"

namespace streamhub::filter {
namespace {

// The top bits of a lease's entry say what kind of word it numbers.
constexpr std::uint32_t term_bit = 1U << 31U;
constexpr std::uint32_t nested_bit = 1U << 30U;

}  // namespace

AttributeId Vocabulary::hold(const Attribute& attribute, Lease& lease) {
  AttributeId id = attributes_.hold(scope_of({}), attribute.name);
  lease.push_back(id);
  for (const std::string& member : attribute.members) {
    id = attributes_.hold(scope_of(id), member);
    lease.push_back(id | nested_bit);
    ++nested_holds_;
  }
  return id;
}

Key Vocabulary::hold(const Value& constant, Lease& lease) {
  if (!constant.is_text()) return key_of(constant);
  const std::uint32_t term = terms_.hold(0, constant.text());
  lease.push_back(term | term_bit);
  return keys::of_term(term);
}

void Vocabulary::release(const Lease& lease) {
  for (const std::uint32_t word : lease) {
    if ((word & term_bit) != 0) {
      terms_.release(word & ~term_bit);
    } else {
      attributes_.release(word & ~nested_bit);
      if ((word & nested_bit) != 0) --nested_holds_;
    }
  }
}

}  // namespace streamhub::filter
