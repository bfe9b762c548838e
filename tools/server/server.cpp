#include "tools/server/server.hpp"

#include <thread>

#include <spdlog/spdlog.h>

#include "operators/dccp/spill_file.hpp"
#include "operators/dccp/tcp_door.hpp"
#include "operators/pipeline.hpp"
#include "tools/server/status.hpp"

namespace streamhub::tools {

class Server::Parts {
 public:
  Parts(const Config& config, std::unique_ptr<net::EventLoop> loop, net::Listener listener,
        operators::SpillFactory make_spill)
      : address_(listener.address().to_string()),
        drain_timeout_(config.drain_timeout),
        loop_(std::move(loop)),
        drain_timer_(*loop_),
        topology_(config.topology),
        graph_(operators::make_pipeline(topology_, config.dccp.limits)),
        dccp_(0, topology_, config.dccp, std::move(make_spill),
              [this] { return status_.report(topology_, graph_, driver_.runtime(), dccp_.counters()); }),
        driver_(*loop_, dccp_, graph_, {.threads = config.threads},
                {.serve = [this](operators::ConnectionId connection) { door_.serve(connection); },
                 .on_empty =
                     [this] {
                       if (drain_timer_.is_running()) loop_->stop();
                     }}),
        door_(driver_, std::move(listener)),
        thread_([this] { loop_->run(); }) {}

  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() { loop_->stop(); }

  [[nodiscard]] const std::string& address() const { return address_; }

  void drain() {
    loop_->post([this] {
      door_.stop_accepting();
      dccp_.shut_down();
      driver_.pump_soon();
      drain_timer_.start(drain_timeout_, [this] {
        spdlog::warn("{} connections had not read everything in time (connections.drain_timeout)",
                     dccp_.counters().connections);
        loop_->stop();
      });
    });
    if (thread_.joinable()) thread_.join();
  }

 private:
  std::string address_;
  Duration drain_timeout_;
  std::unique_ptr<net::EventLoop> loop_;
  net::Timer drain_timer_;
  StatusReporter status_;
  operators::Topology topology_;
  engine::Graph graph_;
  operators::Dccp dccp_;
  operators::DccpDriver driver_;
  operators::TcpDoor door_;
  std::jthread thread_;
};

Result<Server> Server::start(const ServerOptions& options) {
  const auto address = net::Address::parse(options.listen);
  if (!address) return address.error();
  auto loop = std::make_unique<net::EventLoop>();
  auto listener = net::Listener::open(*loop, *address, !options.insecure);
  if (!listener && listener.error().kind == Error::Kind::bad_input) {
    return bad_input("{}, and anybody who reaches it could publish and subscribe; pass --insecure to allow that",
                     listener.error().message);
  }
  if (!listener) return listener.error();

  std::error_code error;
  const std::filesystem::path data = options.data.empty() ? std::filesystem::temp_directory_path(error) : options.data;
  if (error) return failure("there is no folder for temporary files ({}); name one with --data", error.message());
  auto make_spill = operators::spill_files_in(data, options.config.dccp.subscriber_spill);
  if (!make_spill) return make_spill.error();
  return Server(std::make_unique<Parts>(options.config, std::move(loop), std::move(*listener), std::move(*make_spill)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

const std::string& Server::address() const { return parts_->address(); }
void Server::drain() { parts_->drain(); }

}  // namespace streamhub::tools
