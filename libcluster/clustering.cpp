#include "libcluster/clustering.hpp"

#include <array>

#include <fmt/format.h>

#include "common/archive.hpp"
#include "common/text.hpp"
#include "libcluster/esp.hpp"
#include "libcluster/hash.hpp"
#include "libcluster/kmeans.hpp"
#include "libcluster/plugin/plugin_scheme.hpp"
#include "libfilter/plugin/shared_object.hpp"

namespace streamhub::cluster {
namespace {

struct BuiltIn {
  std::string_view name;
  std::unique_ptr<Scheme> (*make)();
};

template <typename Kind>
constexpr BuiltIn built_in{Kind::scheme_name, []() -> std::unique_ptr<Scheme> { return std::make_unique<Kind>(); }};

constexpr std::array built_ins = {built_in<Hash>, built_in<KMeans>, built_in<Esp>};

Result<std::unique_ptr<Scheme>> make_scheme(std::string_view name, std::uint16_t partitions) {
  if (plugin::is_path(name)) return load_plugin_scheme(name, partitions);
  for (const BuiltIn& scheme : built_ins) {
    if (scheme.name == name) return scheme.make();
  }
  return bad_input("there is no clustering library {}; choose from {}, or give the path of a plug-in", excerpt(name),
                   fmt::join(clustering_names(), ", "));
}

}  // namespace

std::uint16_t Clustering::place(filter::SubscriptionId id, std::string_view filter) {
  std::uint16_t partition = scheme_->prefer(id, filter, balance_).value_or(hashed_partition(id, balance_.partitions()));
  if (!balance_.has_room(partition)) partition = balance_.emptiest();
  balance_.add(partition);
  return partition;
}

void Clustering::save(OutputArchive& archive) const {
  archive << std::string(scheme_->name()) << balance_.partitions();
  for (const std::uint64_t size : sizes()) archive << size;
  scheme_->save(archive);
}

Result<> Clustering::load(InputArchive& archive) {
  const auto name = streamhub::load<std::string>(archive);
  std::vector<std::uint64_t> saved(streamhub::load<std::uint16_t>(archive));
  if (name != scheme_->name() || saved.size() != balance_.partitions()) {
    return bad_input("the snapshot is of the clustering {} with {} partitions, not of {} with {}", excerpt(name),
                     saved.size(), excerpt(scheme_->name()), balance_.partitions());
  }
  for (std::uint64_t& size : saved) archive >> size;
  balance_ = Balance(std::move(saved));
  return scheme_->load(archive);
}

std::vector<std::string_view> clustering_names() {
  std::vector<std::string_view> names;
  names.reserve(built_ins.size());
  for (const BuiltIn& scheme : built_ins) names.push_back(scheme.name);
  return names;
}

Result<std::unique_ptr<Clustering>> make_clustering(std::string_view name, std::uint16_t partitions) {
  auto scheme = make_scheme(name, partitions);
  if (!scheme) return scheme.error();
  return std::make_unique<Clustering>(std::move(*scheme), partitions);
}

}  // namespace streamhub::cluster
