#include "tools/cluster/zookeeper_server.hpp"

#include <cstdlib>
#include <optional>
#include <sstream>

#include <unistd.h>

#include "common/net/stream.hpp"
#include "tools/cli/process.hpp"

namespace streamhub::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view debian_class_path = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar";

std::string environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets any
  return value == nullptr ? "" : value;
}

Result<std::string> find_java() {
  const std::string home = environment("JAVA_HOME");
  std::istringstream folders((home.empty() ? "" : home + "/bin:") + environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path java = fs::path(folder) / "java";
    if (java.is_absolute() && access(java.c_str(), X_OK) == 0) return java.string();
  }
  return failure(
      "ZooKeeper needs Java, and there is none on the PATH or in JAVA_HOME; on Debian and Ubuntu, run: "
      "apt-get install default-jre-headless zookeeper");
}

Result<std::string> find_zookeeper() {
  const std::string given = environment("ZOOKEEPER_CLASSPATH");
  const std::string class_path = given.empty() ? std::string(debian_class_path) : given;
  const fs::path first = class_path.substr(0, class_path.find(':'));
  std::error_code ignored;
  if (fs::exists(first.filename() == "*" ? first.parent_path() : first, ignored)) return class_path;
  return failure(
      "ZooKeeper is not installed, since there is no {}; on Debian and Ubuntu, run: apt-get install zookeeper; "
      "elsewhere, set ZOOKEEPER_CLASSPATH to its lib folder followed by /*",
      first.string());
}

/// Java reads its configuration as Latin-1, with escapes.
std::string escaped(const fs::path& path) {
  std::string text;
  for (const char16_t unit : path.u16string()) {
    text += unit > ' ' && unit < 0x7F && unit != '\\' ? std::string(1, static_cast<char>(unit))
                                                      : fmt::format("\\u{:04x}", static_cast<unsigned>(unit));
  }
  return text;
}

}  // namespace

Result<ZooKeeperServer> ZooKeeperServer::prepare(const fs::path& folder) {
  const auto java = find_java();
  if (!java) return java.error();
  const auto class_path = find_zookeeper();
  if (!class_path) return class_path.error();

  net::EventLoop loop;
  const auto free_port = net::Listener::open(loop, {"127.0.0.1", 0}, true);
  if (!free_port) return free_port.error();
  const net::Address address = free_port->address();
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  // Unless told otherwise, it listens on every interface, and serves web pages on port 8080.
  STREAMHUB_TRY(write_file_atomically(
      folder / "zoo.cfg",
      fmt::format("tickTime=100\ndataDir={}\nclientPort={}\nclientPortAddress={}\nadmin.enableServer=false\n"
                  "maxClientCnxns=0\nmaxSessionTimeout=60000\npreAllocSize=1024\nautopurge.purgeInterval=1\n",
                  escaped(folder), address.port, address.host)));
  return ZooKeeperServer{
      address,
      {*java, "-Xmx128m", "-Xrs", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dzookeeper.jmx.log4j.disable=true",
       "-cp", *class_path, "org.apache.zookeeper.server.ZooKeeperServerMain", folder / "zoo.cfg"}};
}

bool ZooKeeperServer::answers() const {
  net::EventLoop loop;
  net::Timer timer(loop);
  timer.start(std::chrono::seconds(1), [&] { loop.stop(); });
  std::string reply;
  bool asked = false;
  std::optional<net::Stream> stream;
  stream.emplace(
      net::Stream::connect(loop, address,
                           {.on_read =
                                [&](std::string_view bytes) {
                                  reply += bytes;
                                  stream->read();
                                },
                            .on_writable = [&] { std::exchange(asked, true) ? stream->read() : stream->write("srvr"); },
                            .on_end = [&](const Error& /*cause*/) { loop.stop(); }}));
  loop.run();
  return reply.find("Mode: ") != std::string::npos;
}

}  // namespace streamhub::tools
