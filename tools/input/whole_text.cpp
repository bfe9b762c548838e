#include "tools/input/whole_text.hpp"

#include "common/text.hpp"
#include "tools/input/text_input.hpp"

namespace streamhub::tools {

Result<std::string> read_text(const std::string& path, std::size_t size_limit) {
  auto input = TextInput::open(path);
  if (!input) return input.error();
  while (input->window().size() <= size_limit) {
    const auto more = input->fill();
    if (!more) return more.error().at(input->name());
    if (!*more) return std::string(input->window());
  }
  return bad_input("{}: the file is over the limit of {}", input->name(), format_bytes(size_limit));
}

}  // namespace streamhub::tools
