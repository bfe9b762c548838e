#include "manager/coordination/registrar.hpp"

#include "common/packing.hpp"

namespace streamhub::manager {
namespace {

using Outcome = Store::Outcome;

constexpr ArchiveFormat profile_format{"process", 1};

}  // namespace

std::string Paths::entry_of(const Profile& profile) {
  return fmt::format("{}@{:016x}", profile.name, static_cast<std::uint64_t>(profile.incarnation));
}

Registrar Registrar::for_member(Store& store, const Paths& paths, const Profile& self,
                                std::function<void()> on_change) {
  return {store, paths, paths.members() + "/" + Paths::entry_of(self), self, std::move(on_change)};
}

Registrar Registrar::for_manager(Store& store, const Paths& paths, const Profile& self,
                                 std::function<void()> on_change) {
  return {store, paths, paths.leader(), self, std::move(on_change)};
}

Registrar::Registrar(Store& store, Paths paths, std::string own_path, const Profile& self,
                     std::function<void()> on_change)
    : store_(store),
      paths_(std::move(paths)),
      own_path_(std::move(own_path)),
      own_data_(to_archive(profile_format, self)),
      on_change_(std::move(on_change)) {
  store_.set_watcher([this] {
    stale_ = true;
    tick();
  });
}

void Registrar::tick() {
  if (!store_.is_connected()) current_ = false;
  if (stale_ && calls_ == 0 && store_.is_connected()) survey();
}

void Registrar::survey() {
  stale_ = false;
  const bool stands = own_path_ == paths_.leader();
  store_.get(paths_.leader(), noting([this, stands](const Store::Reply& reply) {
               const auto profile = from_archive<Profile>(profile_format, reply.data);
               leader_ = profile ? std::optional(*profile) : std::nullopt;
               if (stands && reply.outcome == Outcome::missing) incomplete_ = true;
             }));
  const auto done = noting([this](const Store::Reply& reply) {
    members_ = {reply.children.begin(), reply.children.end()};
    if (reply.outcome == Outcome::missing) incomplete_ = true;
  });
  if (stands) {
    store_.list(paths_.members(), done);
  } else {
    store_.get(own_path_, done);
  }
}

void Registrar::create_nodes() {
  stale_ = true;
  const auto ignore = [](const Store::Reply& /*reply*/) {};
  const std::string deepest = paths_.members() + "/";
  for (std::size_t end = deepest.find('/', 1); end != std::string::npos; end = deepest.find('/', end + 1)) {
    store_.create(deepest.substr(0, end), "", Store::Lifetime::lasting, noting(ignore));
  }
  store_.create(own_path_, own_data_, Store::Lifetime::session, noting(ignore));
}

Store::Callback Registrar::noting(std::function<void(const Store::Reply&)> use) {
  ++calls_;
  return [this, use = std::move(use)](const Store::Reply& reply) {
    if (reply.outcome == Outcome::lost) {
      lost_ = true;
    } else {
      use(reply);
    }
    if (--calls_ > 0) return;
    const bool incomplete = std::exchange(incomplete_, false);
    current_ = !lost_ && !incomplete && (current_ || !stale_);
    if (std::exchange(lost_, false)) {
      stale_ = true;
    } else if (incomplete) {
      create_nodes();
    } else {
      tick();
    }
    on_change_();
  };
}

}  // namespace streamhub::manager
