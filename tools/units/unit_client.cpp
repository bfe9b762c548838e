#include "tools/units/unit_client.hpp"

#include <algorithm>
#include <thread>

#include "operators/units/deployment.hpp"

namespace streamhub::tools {
namespace {

Result<Event> ask(Client& client, std::vector<std::string> words) {
  const auto json = client.command(std::move(words));
  return json ? Event::from_json(*json, Limits::widest()) : json.error();
}

Result<std::vector<Event>> ask_for(Client& client, std::vector<std::string> words, std::string_view list) {
  const auto answer = ask(client, std::move(words));
  if (!answer) return answer.error();
  std::vector<Event> entries;
  for (const Value& item : answer->view()[list].elements()) {
    Event& entry = entries.emplace_back();
    for (const Member& member : item.members()) entry.add(member.name, member.value);
  }
  return entries;
}

}  // namespace

Result<std::uint64_t> deploy_unit(Client& client, UnitOrder order) {
  const auto answer =
      ask(client, {"unit", "deploy", std::move(order.name), order.slice ? std::to_string(*order.slice) : "",
                   order.is_template ? "template" : "", std::move(order.arguments), std::move(order.module)});
  if (!answer) return answer.error();
  return static_cast<std::uint64_t>(answer->view()["serial"].integer());
}

Result<Event> await_start(Client& client, std::uint64_t serial, Duration patience) {
  for (const Time deadline = Clock::now() + patience; Clock::now() < deadline;) {
    const auto entries = list_units(client);
    if (!entries) return entries.error();
    const auto first = std::ranges::find(*entries, static_cast<std::int64_t>(serial),
                                         [](const Event& entry) { return entry.view()["serial"].integer(); });
    if (first != entries->end() && first->view()["state"].text() != "starting") return *first;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return failure("it is deployed, but has not started within {:g} s", to_seconds(patience));
}

Result<> await_end(Client& client, const std::string& name, Duration patience) {
  const std::size_t at = name.find('@');
  const std::string service = at == std::string::npos ? client.self().service : name.substr(at + 1);
  const auto is_it = [&](const Event& entry) {
    return entry.view()["deployment"].text() == name.substr(0, at) && entry.view()["service"].text() == service;
  };
  for (const Time deadline = Clock::now() + patience; Clock::now() < deadline;) {
    const auto entries = list_units(client);
    if (!entries) return entries.error();
    if (std::ranges::none_of(*entries, is_it)) return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return failure("it is no longer deployed, but has not ended within {:g} s", to_seconds(patience));
}

Result<std::vector<Event>> list_units(Client& client) {
  auto entries = ask_for(client, {"unit", "list"}, "units");
  if (!entries) return entries;
  std::ranges::stable_sort(*entries, {}, [](const Event& entry) {
    return std::pair(entry.view()["service"].text(), entry.view()["deployment"].text());
  });
  return entries;
}

/// The slice that has the unit begins with whether the caller may read its lines.
Result<std::vector<Event>> read_unit_logs(Client& client, const std::string& name) {
  if (const std::size_t dot = name.find('.'); dot != std::string::npos)
    return bad_input("{} would be a child, whose lines are in the log of {}", excerpt(name),
                     excerpt(name.substr(0, dot)));
  STREAMHUB_TRY(operators::units::check_unit_name(name));
  auto lines = ask_for(client, {"unit", "logs", name}, "lines");
  if (!lines) return lines;
  if (lines->empty()) return bad_input("no unit {} is deployed", excerpt(name));
  if (!lines->front().view()["is_readable"].boolean())
    return failure("the unit runs in a region that may read more than this one, and so do its logs");
  std::erase_if(*lines, [](const Event& line) { return line.view()["text"].is_null(); });
  return lines;
}

}  // namespace streamhub::tools
