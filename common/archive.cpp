#include "common/archive.hpp"

#include <exception>

#include <boost/endian/conversion.hpp>
#include <boost/interprocess/streams/bufferstream.hpp>
#include <boost/interprocess/streams/vectorstream.hpp>
#include <zlib.h>

namespace streamhub {
namespace {

// envelope = format name, a zero byte, version byte, archive, CRC-32 of all that

std::string checksum_of(std::string_view bytes) {
  const auto sum = static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  std::string out(sizeof sum, '\0');
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(out.data()), sum);
  return out;
}

std::string signature_of(ArchiveFormat format) { return std::string(format.name) + '\0'; }

}  // namespace

std::string write_archive(ArchiveFormat format, const std::function<void(OutputArchive&)>& save) {
  boost::interprocess::basic_ovectorstream<std::string> stream;
  stream << signature_of(format) << static_cast<char>(format.version);
  {
    OutputArchive archive(*stream.rdbuf(), boost::archive::no_codecvt);
    save(archive);
  }
  std::string bytes;
  stream.swap_vector(bytes);
  bytes += checksum_of(bytes);
  return bytes;
}

Result<> read_archive(ArchiveFormat format, std::string_view bytes,
                      const std::function<Result<>(InputArchive&)>& load) {
  constexpr std::size_t checksum_size = 4;
  const std::string signature = signature_of(format);
  if (!bytes.starts_with(signature) || bytes.size() < signature.size() + 1 + checksum_size) {
    return bad_input("this is no {}", format.name);
  }
  std::string_view body = bytes.substr(0, bytes.size() - checksum_size);
  if (!bytes.ends_with(checksum_of(body))) return bad_input("the {} is damaged: its checksum is wrong", format.name);
  if (const auto version = static_cast<std::uint8_t>(body[signature.size()]); version > format.version) {
    return bad_input("the {} has version {}, and this release reads up to {}", format.name, version, format.version);
  }
  body.remove_prefix(signature.size() + 1);
  try {
    boost::interprocess::ibufferstream stream(body.data(), body.size());
    InputArchive archive(*stream.rdbuf(), boost::archive::no_codecvt);
    return load(archive);
  } catch (const std::exception& error) {
    return bad_input("the {} cannot be read: {}", format.name, error.what());
  }
}

}  // namespace streamhub
