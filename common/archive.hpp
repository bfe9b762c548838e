// Snapshots: Boost.Serialization archives inside an envelope that names their format and version and carries a
// checksum. Boost trusts every length that it reads, so nothing reaches it that has not passed the checksum.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>

#include "common/result.hpp"

namespace streamhub {

using OutputArchive = boost::archive::binary_oarchive;
using InputArchive = boost::archive::binary_iarchive;

struct ArchiveFormat {
  std::string_view name;
  std::uint8_t version = 1;
};

std::string write_archive(ArchiveFormat format, const std::function<void(OutputArchive&)>& save);

/// Refuses damaged bytes, another format and a later version. Otherwise returns what `load` does.
Result<> read_archive(ArchiveFormat format, std::string_view bytes, const std::function<Result<>(InputArchive&)>& load);

template <typename T>
T load(InputArchive& archive) {
  T value{};
  archive >> value;
  return value;
}

}  // namespace streamhub
