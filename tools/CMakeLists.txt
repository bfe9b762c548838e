streamhub_module(tools
  EXCLUDE "/main\\.cpp$"
  PUBLIC streamhub::libfilter
  PRIVATE CLI11::CLI11 spdlog::spdlog tomlplusplus::tomlplusplus ZLIB::ZLIB)
set_source_files_properties(cli/command.cpp PROPERTIES COMPILE_DEFINITIONS STREAMHUB_VERSION="${PROJECT_VERSION}")
