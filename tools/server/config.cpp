#include "tools/server/config.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <regex>
#include <vector>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "client/protocol/names.hpp"
#include "common/net/http.hpp"
#include "libfilter/plugin/shared_object.hpp"
#include "manager/plan.hpp"
#include "operators/subscription_id.hpp"
#include "tools/elasticity/toml_elasticity.hpp"
#include "tools/input/whole_text.hpp"
#include "tools/policy/fit.hpp"
#include "tools/policy/toml_rules.hpp"
#include "tools/server/toml_transport.hpp"

namespace streamhub::tools {
namespace {

using namespace settings;

constexpr std::size_t largest_file = 4 * mebibyte;
constexpr std::int64_t format_version = 1;
constexpr std::uint16_t most_slices = 256;

Setter root(std::string& target) {
  return [&target](const toml::node& node) {
    target = node.value_or(std::string());
    return check_root(target);
  };
}

/// Paths are made canonical, so that two spellings of one file share an M operator.
std::string beside(const std::filesystem::path& config_file, std::string_view path) {
  const std::filesystem::path joined = "." / config_file.parent_path() / path;
  std::error_code error;
  const std::filesystem::path canonical = std::filesystem::weakly_canonical(joined, error);
  return error ? joined : canonical;
}

/// A built-in library or a plug-in. `make` tries it out, so that a mistake shows now and not at the first subscription.
Setter library(std::string& target, const std::string& config_file, bool loads, auto make) {
  return [&target, &config_file, loads, make](const toml::node& node) -> Result<> {
    if (!node.is_string()) return bad_input("expected a name or a path in quotes");
    target = node.as_string()->get();
    if (plugin::is_path(target)) target = beside(config_file, target);
    if (loads || !plugin::is_path(target)) STREAMHUB_TRY(make(target));
    return {};
  };
}

/// Texts that are compared without regard to case, each of the form of `pattern`, or "*".
Setter text_list(std::vector<std::string>& target, const char* pattern, std::string_view example) {
  return [&target, pattern, example](const toml::node& node) -> Result<> {
    if (!node.is_array()) return bad_input(R"(expected a list, such as ["{}"])", example);
    for (const toml::node& item : *node.as_array()) {
      const std::string& name = target.emplace_back(net::lower_case(item.value_or(std::string_view())));
      if (name != "*" && (name.size() > 300 || !std::regex_match(name, std::regex(pattern))))
        return bad_input(R"(expected the form of "{}", or "*", found {})", example, excerpt(name));
    }
    return {};
  };
}

class ConfigReader : Reader {
 public:
  enum class Files : bool { skip, open };

  ConfigReader(std::string file, const toml::table& document, Files files)
      : Reader(std::move(file)), document_(document), files_(files) {}

  Result<Config> read() {
    const toml::table& document = document_;
    // Keys are read in alphabetical order, and a clustering must be tried with the number that it will get.
    partitions_ =
        std::clamp<std::uint16_t>(document["slices"]["m"].value_or(config_.topology.slices.m), 1, most_slices);
    std::ignore = table(rules_.with_top_level(top_level()))(document);
    config_.dccp.access.rules = rules_.finish();
    config_.manager.grace = config_.dccp.durable_grace;
    check_frame_size(document["limits"]);
    check_rules(document["channels"]);
    check_elasticity(*this, document["elasticity"], config_.elasticity);
    STREAMHUB_TRY(outcome());
    config_.policy = rules_.text();
    return config_;
  }

 private:
  [[nodiscard]] Setter opening(const Setter& setter) const {
    return files_ == Files::open ? setter : [](const toml::node& /*node*/) { return Result<>(); };
  }

  void check_frame_size(Section section) {
    const Limits& limits = config_.dccp.limits;
    const std::size_t needed = std::max(limits.event_size, limits.filter_size) + protocol::frame_overhead;
    if (config_.dccp.frame_size >= needed) return;
    contradiction(section, {"frame_size", limits.event_size >= limits.filter_size ? "event_size" : "filter_size"},
                  fmt::format("limits.frame_size must be at least {}, to hold the largest event or filter",
                              format_bytes(needed)));
  }

  void check_rules(Section section) {
    for (const auto& entry : config_.topology.channels) {
      const Result<> fits = check_fit(*config_.dccp.access.rules, entry.first, entry.second.library);
      if (!fits) contradiction(section, {entry.first}, fits.error().message);
    }
  }

  Keys top_level() {
    constexpr std::size_t largest_item = 256 * mebibyte;
    operators::SliceCounts& slices = config_.topology.slices;
    operators::DccpOptions& dccp = config_.dccp;
    return {
        {"version", count(version_, 1, format_version)},
        {"slices", table({
                       {"ap", count(slices.ap, 1, most_slices)},
                       {"m", count(slices.m, 1, most_slices)},
                       {"m_replicas", count(slices.m_replicas, 1, most_slices / 2)},
                       {"ep", count(slices.ep, 1, most_slices)},
                       {"units", count(slices.units, 0, most_slices)},
                   })},
        {"units", table(units())},
        {"channels", [this](const toml::node& node) { return channels(node); }},
        {"tls", opening(tls(*this, config_.transport))},
        {"engine", table({{"threads", count(config_.threads, 0, 1024)}})},
        {"coordination", table({
                             {"credential_file", opening(credential(config_.transport, file()))},
                             {"root", root(config_.manager.coordination.root)},
                             {"session_timeout", duration(config_.manager.coordination.session_timeout)},
                         })},
        {"migration", table({
                          {"parallel", count(config_.manager.parallel_moves, 1, most_slices)},
                          {"backlog", size(config_.migration.backlog, 0)},
                          {"timeout", duration(config_.migration.timeout)},
                          {"leave_timeout", duration(config_.leave_timeout)},
                      })},
        {"elasticity", table(elasticity(*this, config_.elasticity))},
        {"limits", table({
                       {"filter_size", size(dccp.limits.filter_size, 1, largest_item)},
                       {"event_size", size(dccp.limits.event_size, 2, largest_item)},
                       {"nesting", count(dccp.limits.nesting, 1, Limits::deepest_nesting)},
                       {"frame_size", size(dccp.frame_size, 1, 2 * largest_item)},
                       {"total_frame_memory", size(dccp.total_frame_memory, 0)},
                       {"connections", count(dccp.connections, 1, INT32_MAX)},
                       {"subscriptions", count(dccp.subscriptions, 1, 1U << operators::IdParts::slot_bits)},
                       {"total_filter_size", size(dccp.total_filter_size, 1)},
                       {"repeat_marks", count(dccp.repeat_marks, 2, INT32_MAX)},
                   })},
        {"state", table({
                      {"window", count(dccp.limits.state.window, 1, INT32_MAX)},
                      {"keys", count(dccp.limits.state.keys, 1, INT32_MAX)},
                      {"key_size", size(dccp.limits.state.key_size, 1, largest_item)},
                      {"size", size(dccp.limits.state.size, 0)},
                      {"total_size", size(dccp.limits.state.total_size, 0)},
                      {"repeat_marks", count(dccp.limits.state.repeat_marks, 1, INT32_MAX)},
                  })},
        {"publishers", table({
                           {"window", size(dccp.publisher_window, kibibyte, gibibyte)},
                           {"total_memory", size(dccp.total_publisher_memory, 0)},
                           {"resend_window", duration(dccp.resend_window)},
                       })},
        {"subscribers", table({
                            {"memory", size(dccp.subscriber_memory, 0)},
                            {"total_memory", size(dccp.total_subscriber_memory, 0)},
                            {"spill", size(dccp.subscriber_spill, 0)},
                            {"total_spill", size(dccp.total_subscriber_spill, 0)},
                            {"block_timeout", duration(dccp.block_timeout)},
                        })},
        {"durable", table({
                        {"size", size(dccp.durable_size, kibibyte)},
                        {"total_size", size(dccp.total_durable_size, kibibyte)},
                        {"age", duration(dccp.durable_age, "3650d")},
                        {"grace", duration(dccp.durable_grace)},
                    })},
        {"http", table({
                     {"allowed_origins", text_list(config_.http.allowed_origins, R"([a-z][a-z0-9+.-]*://[^/*\s]+)",
                                                   "https://desk.example")},
                     {"hosts", text_list(config_.http.hosts, "[a-z0-9._-]+", "hub.example")},
                     {"timeout", duration(config_.http.timeout)},
                 })},
        {"connections", table({
                            {"heartbeat", duration(dccp.heartbeat)},
                            {"handshake_timeout", duration(dccp.handshake_timeout)},
                            {"drain_timeout", duration(config_.drain_timeout)},
                        })},
    };
  }

  Keys units() {
    operators::units::UnitLimits& limits = config_.units.limits;
    return {
        {"fuel", count(limits.fuel, 200'000, INT64_MAX)},
        {"fuel_rate", count(limits.fuel_rate, 200'000, INT64_MAX)},
        {"memory", size(limits.memory, 64 * kibibyte, gibibyte)},
        {"handles", count(limits.handles, 1, 1'000'000)},
        {"descendants", count(limits.descendants, 0, 1'000'000)},
        {"instances", count(limits.instances, 1, 4096)},
        {"total", count(limits.total, 1, 1'000'000)},
        {"inbox", size(limits.inbox, kibibyte)},
        {"window", size(limits.window, kibibyte, gibibyte)},
        {"confine", truth(config_.units.confines)},
    };
  }

  Result<> channels(const toml::node& node) {
    const auto make_clustering = [this](const std::string& name) {
      return cluster::make_clustering(name, partitions_);
    };
    return each_key(node, [&](std::string_view channel_name, const toml::node& value) -> Result<> {
      STREAMHUB_TRY(protocol::check_channel_name(channel_name));
      operators::ChannelOptions& channel = config_.topology.channels[std::string(channel_name)];
      const Keys keys{
          {"library", library(channel.library, file(), files_ == Files::open,
                              [](const auto& name) { return filter::make_library(name); })},
          {"clustering", library(channel.clustering, file(), files_ == Files::open, make_clustering)},
      };
      return table(rules_.with_channel(std::string(channel_name), keys))(value);
    });
  }

  const toml::table& document_;
  Files files_;
  Config config_;
  RulesReader rules_{*this, document_};
  std::uint16_t partitions_ = 1;
  std::int64_t version_ = format_version;
};

}  // namespace

security::GateOptions gate_of_server() {
  return {
      .audit = [](std::string_view line) { spdlog::warn("audit {}", line); },
      .date = [] { return std::chrono::floor<security::Date>(std::chrono::system_clock::now().time_since_epoch()); }};
}

Result<> check_root(std::string_view root) {
  const Error expected = bad_input(R"(expected a path of plain names, such as "/streamhub/prod")");
  if (!root.starts_with('/') || root == "/zookeeper" || root.starts_with("/zookeeper/")) return expected;
  for (std::size_t start = 1, end = 0; end != std::string_view::npos; start = end + 1) {
    end = root.find('/', start);
    if (!manager::check_name(root.substr(start, end - start))) return expected;
  }
  return {};
}

Result<Config> parse_config(std::string_view toml, const std::string& name) {
  const auto document = parse_toml(toml, name);
  if (!document) return document.error();
  return ConfigReader(name, *document, ConfigReader::Files::open).read();
}

Result<security::Date> parse_date(std::string_view text) {
  const auto document = parse_toml(fmt::format("date = {}", text), "");
  const auto date = document && document->size() == 1 ? date_of(document->at("date")) : std::nullopt;
  if (!date) return bad_input("expected a date and a time with its offset, such as 2027-01-31T09:00:00Z");
  return *date;
}

Result<Config> parse_policy(std::string_view toml, const std::string& name) {
  const auto document = parse_toml(toml, name);
  if (!document) return document.error();
  return ConfigReader(name, *document, ConfigReader::Files::skip).read();
}

Result<Config> load_policy(const std::string& path) {
  const auto text = read_text(path, largest_file);
  return text ? parse_policy(*text, path) : text.error();
}

Result<Config> load_config(const std::optional<std::string>& path) {
  if (!path) return Config();
  const auto text = read_text(*path, largest_file);
  if (!text) return text.error();
  return parse_config(*text, *path);
}

}  // namespace streamhub::tools
