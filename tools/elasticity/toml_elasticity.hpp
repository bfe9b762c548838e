// The configuration's table `elasticity`.

#pragma once

#include "tools/elasticity/options.hpp"
#include "tools/server/toml_reader.hpp"

namespace streamhub::tools::settings {

Keys elasticity(Reader& reader, ElasticityOptions& options);

/// Once it has been read: the keys that contradict each other.
void check_elasticity(Reader& reader, Reader::Section section, const ElasticityOptions& options);

}  // namespace streamhub::tools::settings
