cmake_minimum_required(VERSION 3.25)
project(StreamHub VERSION 0.1.0 DESCRIPTION "Content-based publish/subscribe" LANGUAGES CXX)

option(STREAMHUB_TESTS "Build the tests" OFF)
option(STREAMHUB_BENCHMARKS "Build the benchmarks" OFF)
option(STREAMHUB_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(STREAMHUB_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
set(STREAMHUB_SANITIZERS "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

add_subdirectory(common)
add_subdirectory(engine)
add_subdirectory(libfilter)
add_subdirectory(libcluster)
add_subdirectory(client)
add_subdirectory(operators)
add_subdirectory(manager)
add_subdirectory(tools)

enable_testing()
add_subdirectory(tests)
