streamhub_module(tools
  EXCLUDE "/main\\.cpp$"
  PUBLIC streamhub::operators
  PRIVATE CLI11::CLI11 spdlog::spdlog tomlplusplus::tomlplusplus ZLIB::ZLIB)
set_source_files_properties(cli/command.cpp PROPERTIES COMPILE_DEFINITIONS STREAMHUB_VERSION="${PROJECT_VERSION}")

add_executable(streamhub main.cpp)
target_link_libraries(streamhub PRIVATE streamhub::tools spdlog::spdlog)
set_target_properties(streamhub PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
