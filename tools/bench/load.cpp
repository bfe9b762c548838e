#include "tools/bench/load.hpp"

#include "libfilter/event/json.hpp"
#include "tools/bench/stamp.hpp"
#include "tools/input/line_reader.hpp"
#include "tools/input/subscription_file.hpp"
#include "tools/workloads/folder.hpp"

namespace streamhub::tools::bench {
namespace {

Event with_payload(Event event, std::size_t size = sizeof(Stamp)) {
  event.set_payload(std::string(size, '\0'));
  return event;
}

Result<std::vector<Event>> read_events(const std::string& path) {
  auto lines = LineReader::open(path, Limits().event_size, "limits.event_size");
  if (!lines) return lines.error();
  std::vector<Event> events;
  JsonParser parser;
  for (;;) {
    const auto line = lines->next();
    if (!line) return line.error();
    if (!*line) break;
    const auto event = parser.parse(**line);
    if (!event) return event.error().at(lines->place());
    events.push_back(with_payload(Event(*event)));
  }
  if (events.empty()) return bad_input("{}: there are no events", path);
  return events;
}

}  // namespace

Result<Load> plain_load(std::size_t size, std::size_t subscriptions) {
  const std::size_t largest = Limits().event_size - kibibyte;  // the rest is for the topic
  if (size < sizeof(Stamp) || size > largest) {
    return bad_input("--size must be from {} to {}", sizeof(Stamp), format_count(largest));
  }
  return Load{std::vector<std::string>(subscriptions, "topic = 'bench'"), {with_payload({{"topic", "bench"}}, size)}};
}

Load generated_load(Workload& workload, std::size_t subscriptions) {
  Load load;
  while (load.events.size() < WorkloadSize().publications) load.events.push_back(with_payload(workload.event()));
  while (load.filters.size() < subscriptions) load.filters.push_back(to_filter(workload.subscription()));
  return load;
}

Result<Load> read_load(const std::filesystem::path& folder, std::optional<std::size_t> subscriptions) {
  auto named = NamedFilters::from_file(folder / subscriptions_file);
  if (!named) return named.error();
  const std::size_t wanted = subscriptions.value_or(named->filters.size());
  if (wanted > named->filters.size()) {
    return bad_input("{} has only {} subscriptions", named->file, format_count(named->filters.size()));
  }
  auto events = read_events(folder / publications_file);
  if (!events) return events.error();

  Load load{.events = std::move(*events)};
  for (NamedFilter& one : std::span(named->filters).first(wanted)) load.filters.push_back(std::move(one.filter));
  load.place = [places = std::move(*named)](std::size_t index) { return places.place(index); };
  return load;
}

}  // namespace streamhub::tools::bench
