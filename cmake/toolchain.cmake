set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O3 doubles the build time; the hot loops are vectorised by hand.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold STREAMHUB_HAS_MOLD)
if(STREAMHUB_HAS_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Options structs are filled with designated initialisers that leave fields at their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(STREAMHUB_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 sees overlaps in std::string (GCC bug 105651) and overreads in small_vector that cannot happen.
  add_compile_options(-Wno-restrict -Wno-stringop-overread)
endif()

if(STREAMHUB_SANITIZERS)
  add_compile_options(-fsanitize=${STREAMHUB_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${STREAMHUB_SANITIZERS})
  if(STREAMHUB_SANITIZERS MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-Wno-tsan) # Asio uses fences
  endif()
endif()
if(STREAMHUB_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
