cmake_minimum_required(VERSION 3.16)
project(nearby LANGUAGES C)

# The header is all that a plug-in needs of StreamHub. Outside StreamHub's tree, keep a copy beside this file.
find_path(STREAMHUB_FILTER_INCLUDE_DIR streamhub_filter.h
  HINTS ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/../../../libfilter/plugin)

add_library(nearby MODULE nearby.c)
target_include_directories(nearby PRIVATE ${STREAMHUB_FILTER_INCLUDE_DIR})
set_target_properties(nearby PROPERTIES PREFIX "" C_STANDARD 99 C_VISIBILITY_PRESET hidden)
