#include "tools/cli/output.hpp"

#include <cerrno>
#include <string_view>
#include <tuple>

#include <poll.h>

#include "common/text.hpp"

namespace streamhub::tools {

Output::~Output() { std::ignore = flush(); }

Result<> Output::commit() {
  constexpr std::size_t worth_a_write = 64 * kibibyte;
  return buffer_.size() < worth_a_write ? state_ : flush();
}

Result<> Output::flush() {
  for (std::string_view rest = buffer_; !rest.empty() && !closed_ && state_;) {
    const ssize_t count = ::write(descriptor_, rest.data(), rest.size());
    if (count >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EPIPE) {
      closed_ = true;
    } else if (errno == EAGAIN) {  // a parent process left the pipe non-blocking
      pollfd request{.fd = descriptor_, .events = POLLOUT};
      ::poll(&request, 1, -1);
    } else if (errno != EINTR) {
      state_ = failure("cannot write to stdout: {}", system_message(errno));
    }
  }
  buffer_.clear();
  return state_;
}

}  // namespace streamhub::tools
