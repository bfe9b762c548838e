streamhub_module(operators PUBLIC streamhub::client streamhub::engine streamhub::libcluster PRIVATE spdlog::spdlog)
