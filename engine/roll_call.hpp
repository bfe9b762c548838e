#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>

#include "engine/host.hpp"

namespace streamhub::engine {

/// Sends every other host a Call, and tells when all have answered or left. That is a barrier in each direction: see
/// Call in messages.hpp.
class RollCall {
 public:
  explicit RollCall(Host& host) : host_(host) {}

  void follow(const Layout& layout);
  void start(const Routes& routes, std::function<void()> done);
  void on_answer(HostId peer, const Answer& answer);

 private:
  struct Round {
    std::set<HostId> silent;
    std::function<void()> done;
  };

  void finish_complete_rounds();

  Host& host_;
  std::set<HostId> peers_;
  std::map<std::uint64_t, Round> rounds_;
  std::uint64_t last_round_ = 0;
};

}  // namespace streamhub::engine
