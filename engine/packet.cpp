#include "engine/packet.hpp"

#include "common/overloaded.hpp"
#include "common/packing.hpp"

namespace streamhub::engine {
namespace {

constexpr ArchiveFormat greeting_format{"host greeting", 1};
constexpr ArchiveFormat packet_format{"packet", 1};

}  // namespace

std::string encode(const Greeting& greeting) { return to_archive(greeting_format, greeting); }

Result<Greeting> decode_greeting(std::string_view frame) { return from_archive<Greeting>(greeting_format, frame); }

std::string encode(const Packet& packet, const Codec& codec) {
  return to_archive(packet_format, packet,
                    [&](OutputArchive& archive, const BatchPtr& batch) { codec.save(archive, *batch); });
}

Result<Packet> decode_packet(std::string_view frame, const Graph& graph, const Codec& codec) {
  const Overloaded special{
      [&](InputArchive& archive, BatchPtr& batch) {
        auto loaded = codec.load(archive);
        if (!loaded) throw std::invalid_argument(loaded.error().message);
        batch = std::move(*loaded);
      },
      [&](InputArchive& archive, SliceId& slice) {
        unpack(archive, slice);
        if (slice.index >= graph[slice.op].slices) throw std::out_of_range("it names an unknown slice");
      },
  };
  return from_archive<Packet>(packet_format, frame, special);
}

}  // namespace streamhub::engine
