#include "manager/uplink.hpp"

#include "common/packing.hpp"

namespace streamhub::manager {
namespace {

constexpr ArchiveFormat upward_format{"message to a manager", 1};
constexpr ArchiveFormat downward_format{"message from a manager", 1};

}  // namespace

std::string encode_upward(const Upward& message) { return to_archive(upward_format, message); }
std::string encode_downward(const Downward& message) { return to_archive(downward_format, message); }
Result<Upward> decode_upward(std::string_view frame) { return from_archive<Upward>(upward_format, frame); }
Result<Downward> decode_downward(std::string_view frame) { return from_archive<Downward>(downward_format, frame); }

}  // namespace streamhub::manager
