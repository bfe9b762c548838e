if(STREAMHUB_TESTS)
  find_package(GTest CONFIG REQUIRED)
  include(GoogleTest)

  # One test program per folder, linked against the module that the folder mirrors.
  function(streamhub_tests folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
  endfunction()

  streamhub_tests(engine streamhub::engine)
  streamhub_tests(libfilter streamhub::libfilter hwy::hwy)
  streamhub_tests(tools streamhub::tools)
endif()
