#include "libcluster/plugin/plugin_scheme.hpp"

#include "common/archive.hpp"
#include "libfilter/plugin/shared_object.hpp"

namespace streamhub::cluster {
namespace {

class PluginScheme final : public Scheme {
 public:
  PluginScheme(const streamhub_cluster_plugin& table, void* state) : table_(table), state_(state, table.destroy) {}

  [[nodiscard]] std::string_view name() const override { return table_.name; }

  std::optional<std::uint16_t> prefer(filter::SubscriptionId id, std::string_view filter,
                                      const Balance& balance) override {
    const std::string terminated(filter);
    const std::uint32_t partition = table_.prefer(state_.get(), static_cast<std::uint64_t>(id), terminated.c_str(),
                                                  terminated.size(), balance.sizes().data());
    if (partition >= balance.partitions()) return std::nullopt;
    return static_cast<std::uint16_t>(partition);
  }

  void save(OutputArchive& archive) const override {
    std::string bytes;
    table_.snapshot(state_.get(), plugin::append_to_string, &bytes);
    archive << bytes;
  }

  Result<> load(InputArchive& archive) override {
    const auto bytes = streamhub::load<std::string>(archive);
    return plugin::outcome_of(table_.restore(state_.get(), bytes.data(), bytes.size()));
  }

 private:
  const streamhub_cluster_plugin& table_;
  std::unique_ptr<void, void (*)(void*)> state_;
};

}  // namespace

Result<std::unique_ptr<Scheme>> make_plugin_scheme(const streamhub_cluster_plugin& table, std::uint16_t partitions) {
  STREAMHUB_TRY(plugin::require_fields({
      {"name", table.name != nullptr},
      {"create", table.create != nullptr},
      {"destroy", table.destroy != nullptr},
      {"prefer", table.prefer != nullptr},
      {"snapshot", table.snapshot != nullptr},
      {"restore", table.restore != nullptr},
  }));
  void* state = nullptr;
  STREAMHUB_TRY(plugin::outcome_of(table.create(&state, partitions)));
  return {std::make_unique<PluginScheme>(table, state)};
}

Result<std::unique_ptr<Scheme>> load_plugin_scheme(std::string_view path, std::uint16_t partitions) {
  const auto table =
      plugin::load_table(path, plugin::Kind::clustering, STREAMHUB_CLUSTER_VERSION, sizeof(streamhub_cluster_plugin));
  if (!table) return table.error().at(path);
  auto scheme = make_plugin_scheme(*static_cast<const streamhub_cluster_plugin*>(*table), partitions);
  if (!scheme) return scheme.error().at(path);
  return scheme;
}

}  // namespace streamhub::cluster
