#include "common/net/stream.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

#include "common/text.hpp"

namespace streamhub::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Naming the executor's type spares every operation a type-erased one.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;

/// A read buffer grows while reads fill it and shrinks when they do not, so an idle connection holds little.
constexpr std::size_t smallest_buffer = 2 * kibibyte;
constexpr std::size_t largest_buffer = 256 * kibibyte;

constexpr Duration rest_after_error = std::chrono::milliseconds(250);

Address address_of(const tcp::endpoint& endpoint) { return {endpoint.address().to_string(), endpoint.port()}; }

}  // namespace

struct Stream::State {
  explicit State(Socket connection) : socket(std::move(connection)) {}

  void on_connected() {
    error_code ignored;
    socket.set_option(tcp::no_delay(true), ignored);
    socket.set_option(asio::socket_base::keep_alive(true), ignored);
    writable = true;
  }

  /// Whether an operation that has just ended should go on to its callback.
  bool survives(error_code error) {
    if (error && !std::exchange(ended, true)) {
      callbacks.on_end(failure("{}", error == asio::error::eof ? "the connection was closed" : error.message()));
    }
    return !ended;
  }

  void fit_buffer() {
    std::size_t size = std::max(buffer_size, smallest_buffer);
    if (last_read == buffer_size) size = std::min(size * 4, largest_buffer);
    if (last_read < smallest_buffer / 2) size = smallest_buffer;
    if (size != buffer_size) buffer = std::make_unique_for_overwrite<char[]>(buffer_size = size);
  }

  Socket socket;
  Callbacks callbacks;
  std::unique_ptr<char[]> buffer;
  std::size_t buffer_size = 0;
  std::size_t last_read = 0;
  std::string outgoing;
  bool reading = false;
  bool writable = false;
  bool ended = false;
};

Stream::Stream(std::shared_ptr<State> state) : state_(std::move(state)) {}

Stream::~Stream() {
  if (!state_) return;
  state_->ended = true;
  error_code ignored;
  state_->socket.close(ignored);
}

Stream Stream::connect(EventLoop& loop, const Address& address, Callbacks callbacks) {
  auto state = std::make_shared<State>(Socket(loop.context()));
  state->callbacks = std::move(callbacks);
  auto resolver = std::make_shared<tcp::resolver>(loop.context());
  const auto on_connected = [state](error_code error, const tcp::endpoint& /*reached*/) {
    if (!state->survives(error)) return;
    state->on_connected();
    state->callbacks.on_writable();
  };
  resolver->async_resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service,
                          [state, resolver, on_connected](error_code error, const tcp::resolver::results_type& found) {
                            if (state->survives(error)) asio::async_connect(state->socket, found, on_connected);
                          });
  return Stream(std::move(state));
}

void Stream::set_callbacks(Callbacks callbacks) { state_->callbacks = std::move(callbacks); }

void Stream::read() {
  if (std::exchange(state_->reading, true)) return;
  state_->fit_buffer();
  state_->socket.async_read_some(asio::buffer(state_->buffer.get(), state_->buffer_size),
                                 [state = state_](error_code error, std::size_t size) {
                                   state->reading = false;
                                   state->last_read = size;
                                   if (state->survives(error)) state->callbacks.on_read({state->buffer.get(), size});
                                 });
}

bool Stream::is_writable() const { return state_->writable; }

void Stream::write(std::string bytes) {
  check(std::exchange(state_->writable, false), "one write at a time");
  state_->outgoing = std::move(bytes);
  // Left to itself, Asio writes 64 KiB per system call.
  const auto all_at_once = [](error_code error, std::size_t /*written*/) { return error ? 0 : SIZE_MAX; };
  asio::async_write(state_->socket, asio::buffer(state_->outgoing), all_at_once,
                    [state = state_](error_code error, std::size_t /*size*/) {
                      std::string().swap(state->outgoing);
                      state->writable = !error;
                      // After a failed write, what the peer last said may still be there to read.
                      if (!(error && state->reading) && state->survives(error)) state->callbacks.on_writable();
                    });
}

void Stream::end_writing() {
  error_code ignored;
  state_->socket.shutdown(tcp::socket::shutdown_send, ignored);
  state_->writable = false;
}

std::string Stream::peer() const {
  error_code ignored;
  return address_of(state_->socket.remote_endpoint(ignored)).to_string();
}

struct Listener::State : std::enable_shared_from_this<State> {
  explicit State(EventLoop& loop) : acceptor(loop.context()), rest(loop) {}

  void accept() {
    acceptor.async_accept([self = shared_from_this()](error_code error, Socket socket) {
      if (!self->acceptor.is_open()) return;
      if (error) {
        self->rest.start(rest_after_error, [state = self.get()] { state->accept(); });
        self->on_accept(failure("cannot accept a connection: {}", error.message()));
        return;
      }
      auto accepted = std::make_shared<Stream::State>(std::move(socket));
      accepted->on_connected();
      self->accept();
      self->on_accept(Stream(std::move(accepted)));
    });
  }

  asio::basic_socket_acceptor<tcp, Executor> acceptor;
  Timer rest;
  OnAccept on_accept;
};

Listener::Listener(std::shared_ptr<State> state) : state_(std::move(state)) {}

Listener::~Listener() {
  if (!state_) return;
  error_code ignored;
  state_->acceptor.close(ignored);
  state_->rest.cancel();
}

Result<Listener> Listener::open(EventLoop& loop, const Address& address, bool loopback_only) {
  auto state = std::make_shared<State>(loop);
  try {
    const tcp::endpoint endpoint =
        *tcp::resolver(loop.context())
             .resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service);
    if (loopback_only && !endpoint.address().is_loopback()) {
      return bad_input("{} is not a loopback address", address.to_string());
    }
    state->acceptor.open(endpoint.protocol());
    state->acceptor.set_option(asio::socket_base::reuse_address(true));
    state->acceptor.bind(endpoint);
    state->acceptor.listen();
  } catch (const boost::system::system_error& error) {
    return failure("cannot listen on {}: {}", address.to_string(), error.code().message());
  }
  return Listener(std::move(state));
}

void Listener::accept(OnAccept on_accept) {
  state_->on_accept = std::move(on_accept);
  state_->accept();
}

Address Listener::address() const { return address_of(state_->acceptor.local_endpoint()); }

}  // namespace streamhub::net
