find_package(GTest REQUIRED)
include(GoogleTest)

add_library(ltemimo_fixtures OBJECT support/fixtures.cpp)
target_include_directories(ltemimo_fixtures PUBLIC . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(ltemimo_fixtures PUBLIC ltemimo ltemimo_options GTest::gmock_main)
target_compile_options(ltemimo_fixtures PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O1>) # Tests compile twice as fast.

# Tests run in the project's root, and reach the inner layers through the shared library.
function(ltemimo_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ltemimo_fixtures)
  gtest_discover_tests(${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600)
endfunction()

ltemimo_test(ltemimo_tests
  api/api_test.cpp
  channel/fading_test.cpp channel/large_scale_test.cpp channel/layout_test.cpp
  core/core_test.cpp
  engine/determinism_test.cpp
  io/scenario_file_test.cpp io/site_list_test.cpp
  lte/tables_test.cpp
  mac/closed_loop_test.cpp mac/scheduler_test.cpp
  phy/error_model_test.cpp phy/receiver_test.cpp
  support/oracle.cpp)
target_link_libraries(ltemimo_tests PRIVATE Eigen3::Eigen spdlog::spdlog)

ltemimo_test(allocation_tests engine/allocation_test.cpp)

if(ltemimo_with_cuda)
  # The pool's own objects, so that it shares one CUDA runtime with the test's kernel.
  ltemimo_test(stream_tests cuda/kernels.cu cuda/stream_pool_test.cpp)
  target_link_libraries(stream_tests PRIVATE ltemimo_streams)
endif()

add_test(NAME cli COMMAND tests/cli/cli_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME package.install COMMAND tests/package/package_test.sh install "${PROJECT_BINARY_DIR}")
add_test(NAME package.fetch COMMAND tests/package/package_test.sh fetch)
set_tests_properties(cli package.install package.fetch PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" TIMEOUT 1200)
set_tests_properties(package.install package.fetch PROPERTIES LABELS package)
