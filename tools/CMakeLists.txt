streamhub_module(tools
  EXCLUDE "/(main|allocator)\\.cpp$"
  PUBLIC streamhub::operators streamhub::manager
  PRIVATE CLI11::CLI11 spdlog::spdlog tomlplusplus::tomlplusplus ZLIB::ZLIB)
set_source_files_properties(cli/command.cpp PROPERTIES COMPILE_DEFINITIONS STREAMHUB_VERSION="${PROJECT_VERSION}")

# For programs only: a library leaves the choice to its user. Sanitizers bring an allocator of their own.
add_library(streamhub_allocator OBJECT allocator.cpp)
if(jemalloc_FOUND AND NOT STREAMHUB_SANITIZERS)
  target_link_libraries(streamhub_allocator PUBLIC PkgConfig::jemalloc)
endif()

add_executable(streamhub main.cpp)
target_link_libraries(streamhub PRIVATE streamhub_allocator streamhub::tools spdlog::spdlog)
set_target_properties(streamhub PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
