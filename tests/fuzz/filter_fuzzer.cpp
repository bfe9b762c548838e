// Any text is refused or parses, and the index then agrees with the evaluator. A line break may bring an event.

#include "tests/support/matching.hpp"

using namespace streamhub;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view filter = input.substr(0, input.find("\n{"));
  const auto index = filter::make_library("index").value();
  const auto linear = filter::make_library("linear").value();
  if (!linear->add({}, filter)) return 0;
  index->add({}, filter).value();

  Events events{"{}", R"({"a":1,"b":2.5,"s":"ab","t":true,"l":[1,"a"],"o":{"a":0}})",
                R"({"a":"a","b":0,"s":"","t":false})", R"({"a":9007199254740993,"b":-1,"s":"é","l":[]})"};
  if (const std::string_view json = input.substr(filter.size()); Event::from_json(json)) events.add(json);
  check(sorted_advance(*index, events) == sorted_advance(*linear, events), "the index agrees with linear");
  check(index->remove({}), "what was added can be removed");
  return 0;
}
