#include "engine/snapshot.hpp"

#include "common/packing.hpp"
#include "common/text.hpp"

namespace streamhub::engine {
namespace {

constexpr ArchiveFormat snapshot_format{"slice snapshot", 1};

}  // namespace

std::string save_slice(const Graph& graph, SliceId slice, const Handler& handler, const Position& position) {
  return write_archive(snapshot_format, [&](OutputArchive& archive) {
    archive << graph.name_of(slice);
    pack(archive, position);
    handler.save(archive);
  });
}

Result<SliceState> load_slice(const Graph& graph, SliceId slice, std::string_view snapshot) {
  SliceState state{graph[slice.op].make_handler(slice), {}};
  const auto read = read_archive(snapshot_format, snapshot, [&](InputArchive& archive) -> Result<> {
    if (const auto name = load<std::string>(archive); name != graph.name_of(slice)) {
      return bad_input("the snapshot is of slice {}, not of {}", excerpt(name), graph.name_of(slice));
    }
    unpack(archive, state.position);
    return state.handler->load(archive);
  });
  if (!read) return read.error();
  return state;
}

}  // namespace streamhub::engine
