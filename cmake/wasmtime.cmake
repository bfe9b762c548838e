# Wasmtime runs units, and Clang builds them. Everything else builds without either. `./dev wasmtime` puts it in .cache.
set(wasmtime_hints HINTS ${PROJECT_SOURCE_DIR}/.cache/wasmtime)
find_library(WASMTIME_LIBRARY wasmtime ${wasmtime_hints} PATH_SUFFIXES lib)
find_path(WASMTIME_INCLUDE_DIR wasmtime.h ${wasmtime_hints} PATH_SUFFIXES include)
if(WASMTIME_LIBRARY AND WASMTIME_INCLUDE_DIR)
  add_library(Wasmtime::Wasmtime SHARED IMPORTED)
  set_target_properties(Wasmtime::Wasmtime PROPERTIES
    IMPORTED_LOCATION ${WASMTIME_LIBRARY}
    IMPORTED_NO_SONAME ON
    INTERFACE_INCLUDE_DIRECTORIES ${WASMTIME_INCLUDE_DIR})
endif()

find_program(WASM_COMPILER NAMES clang++-19 PATHS /usr/bin NO_DEFAULT_PATH)
find_program(WASM_LINKER NAMES wasm-ld-19)
find_file(WASM_LIBRARY libc++.a PATHS /usr/lib/wasm32-wasi NO_DEFAULT_PATH)

# streamhub_wasm(NAME [HOSTED] SOURCES file...)
#
# Builds NAME.wasm as `streamhub unit build` would. A HOSTED one may use the C++ library, Boost's headers and ours.
function(streamhub_wasm name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOSTED" "" "SOURCES")
  set(guest ${PROJECT_SOURCE_DIR}/security/guest)
  set(flags --target=wasm32 -ffreestanding -nostdlib)
  if(arg_HOSTED)
    # Only these two, since the C library's headers lie beside them.
    set(borrowed ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
    get_target_property(fmt_folder fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
    file(MAKE_DIRECTORY ${borrowed})
    file(CREATE_LINK ${Boost_INCLUDE_DIRS}/boost ${borrowed}/boost SYMBOLIC)
    file(CREATE_LINK ${fmt_folder}/fmt ${borrowed}/fmt SYMBOLIC)
    set(flags --target=wasm32-wasi -nostartfiles -DNDEBUG -isystem ${borrowed})
  endif()
  file(GLOB headers CONFIGURE_DEPENDS ${guest}/streamhub/* ${CMAKE_CURRENT_SOURCE_DIR}/*.hpp)
  add_custom_command(
    OUTPUT ${name}.wasm
    COMMAND ${WASM_COMPILER} ${flags} @${guest}/flags.txt -Wall -I${guest} -I${PROJECT_SOURCE_DIR} ${arg_SOURCES}
      -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.wasm
    DEPENDS ${arg_SOURCES} ${headers} ${guest}/flags.txt
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
endfunction()
