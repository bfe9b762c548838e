#include "engine/snapshot.hpp"

#include "common/archive.hpp"
#include "common/text.hpp"

namespace streamhub::engine {
namespace {

constexpr ArchiveFormat snapshot_format{"slice snapshot", 1};

void save(OutputArchive& archive, const std::map<Peer, Sequence>& sequences) {
  archive << std::uint64_t{sequences.size()};
  for (const auto& [peer, sequence] : sequences) {
    archive << static_cast<std::uint16_t>(peer.slice.op) << peer.slice.index << static_cast<std::uint8_t>(peer.traffic)
            << static_cast<std::uint64_t>(sequence);
  }
}

std::map<Peer, Sequence> load_sequences(InputArchive& archive) {
  std::map<Peer, Sequence> sequences;
  for (auto count = load<std::uint64_t>(archive); count > 0; --count) {
    const Peer peer{{OperatorId{load<std::uint16_t>(archive)}, load<std::uint16_t>(archive)},
                    Traffic{load<std::uint8_t>(archive)}};
    sequences[peer] = Sequence{load<std::uint64_t>(archive)};
  }
  return sequences;
}

}  // namespace

std::string save_slice(const Graph& graph, SliceId slice, const Handler& handler, const Position& position) {
  return write_archive(snapshot_format, [&](OutputArchive& archive) {
    archive << graph.name_of(slice);
    save(archive, position.handled);
    save(archive, position.sent);
    handler.save(archive);
  });
}

Result<SliceState> load_slice(const Graph& graph, SliceId slice, std::string_view snapshot) {
  SliceState state{graph[slice.op].make_handler(slice), {}};
  const auto read = read_archive(snapshot_format, snapshot, [&](InputArchive& archive) -> Result<> {
    if (const auto name = load<std::string>(archive); name != graph.name_of(slice)) {
      return bad_input("the snapshot is of slice {}, not of {}", excerpt(name), graph.name_of(slice));
    }
    state.position = {load_sequences(archive), load_sequences(archive)};
    return state.handler->load(archive);
  });
  if (!read) return read.error();
  return state;
}

}  // namespace streamhub::engine
