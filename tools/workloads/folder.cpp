#include "tools/workloads/folder.hpp"

#include <cerrno>
#include <fstream>

#include "common/text.hpp"
#include "tools/workloads/oracle.hpp"

namespace streamhub::tools {
namespace {

Result<> write_lines(const std::filesystem::path& path, std::uint64_t count, const auto& line_of) {
  std::ofstream file(path, std::ios::binary);
  for (std::uint64_t number = 0; file && number < count; ++number) file << line_of(number) << '\n';
  if (file) file.close();
  if (!file) return failure("cannot write {}: {}", path.string(), system_message(errno));
  return {};
}

std::string subscription_line(std::uint64_t number, const Predicates& predicates) {
  Event line{{"id", fmt::format("s{}", number)}, {"filter", to_filter(predicates)}};
  line.begin_array("all");
  for (const Predicate& predicate : predicates) {
    line.begin_array().add(predicate.attribute).add(predicate.relation);
    if (predicate.is_list()) line.begin_array();
    for (const filter::Constant& constant : predicate.values) line.add(constant.value());
    if (predicate.is_list()) line.end();
    line.end();
  }
  return line.end().view().json();
}

}  // namespace

Result<std::uint64_t> write_folder(const std::filesystem::path& folder, Workload& workload, WorkloadSize size) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return failure("cannot make {}: {}", folder.string(), error.message());

  std::vector<Event> checked;
  STREAMHUB_TRY(write_lines(folder / publications_file, size.publications, [&](std::uint64_t number) {
    const Event event = workload.event();
    if (number < checked_publications) checked.push_back(event);
    return event.view().json();
  }));

  const Oracle oracle(checked);
  std::uint64_t matches = 0;
  STREAMHUB_TRY(write_lines(folder / subscriptions_file, size.subscriptions, [&](std::uint64_t number) {
    const Predicates predicates = workload.subscription();
    matches += oracle.count_matches(predicates);
    return subscription_line(number, predicates);
  }));

  STREAMHUB_TRY(write_lines(folder / expected_file, 1, [&](std::uint64_t /*number*/) { return matches; }));
  return matches;
}

}  // namespace streamhub::tools
