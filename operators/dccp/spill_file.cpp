#include "operators/dccp/spill_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "common/text.hpp"

namespace streamhub::operators {
namespace {

/// Space is given back in pieces of this size. The ring has one more than its capacity needs, so that the piece just
/// read is never being written again.
constexpr std::size_t piece = 4 * mebibyte;

/// A ring in a file. It stays within its capacity even where the file system cannot punch holes.
class SpillFile final : public Spill {
 public:
  SpillFile(int descriptor, std::string folder, std::size_t capacity)
      : descriptor_(descriptor), folder_(std::move(folder)), ring_(((capacity / piece) + 2) * piece) {}
  ~SpillFile() override { ::close(descriptor_); }

  Result<> push(std::string_view bytes) override {
    return transfer(::pwrite, "write", bytes.data(), bytes.size(), written_);
  }

  Result<std::string> pop(std::size_t size) override {
    std::string bytes(size, '\0');
    STREAMHUB_TRY(transfer(::pread, "read", bytes.data(), size, read_));
    for (; freed_ + piece <= read_; freed_ += piece) {
      ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(freed_ % ring_), piece);
    }
    return bytes;
  }

 private:
  Result<> transfer(auto call, std::string_view verb, auto* data, std::size_t size, std::uint64_t& position) const {
    while (size > 0) {
      const std::size_t offset = position % ring_;
      const ssize_t done = call(descriptor_, data, std::min(size, ring_ - offset), static_cast<off_t>(offset));
      if (done < 0 && errno == EINTR) continue;
      if (done <= 0)
        return failure("cannot {} a spill file in {}: {}", verb, folder_, system_message(done < 0 ? errno : EIO));
      data += done;
      size -= static_cast<std::size_t>(done);
      position += static_cast<std::size_t>(done);
    }
    return {};
  }

  int descriptor_;
  std::string folder_;
  std::size_t ring_;
  std::uint64_t written_ = 0;
  std::uint64_t read_ = 0;
  std::uint64_t freed_ = 0;
};

}  // namespace

Result<SpillFactory> spill_files_in(const std::filesystem::path& folder, std::size_t capacity) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return failure("cannot create the folder {}: {}", folder.string(), error.message());
  SpillFactory factory = [folder, capacity]() -> Result<std::unique_ptr<Spill>> {
    std::string path = folder / "streamhub-spill-XXXXXX";
    const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) return failure("cannot create a spill file in {}: {}", folder.string(), system_message(errno));
    ::unlink(path.c_str());
    return {std::make_unique<SpillFile>(descriptor, folder.string(), capacity)};
  };
  STREAMHUB_TRY(factory());
  return factory;
}

}  // namespace streamhub::operators
