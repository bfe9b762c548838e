#pragma once

#include <string>

#include "security/rules.hpp"

namespace streamhub::security {

/// The services to which data of a channel may come while it is still under this policy: directly, or through any chain
/// of services that read and publish, or that answer requests.
///
/// The cluster cannot see how a client makes its events, so it takes each to be derived from all that the client's
/// service may read. That is worked out from the rules alone, and costs a publication nothing.
NameTree services_reached(const Rules& rules, const std::string& channel, const Policy& policy);

}  // namespace streamhub::security
