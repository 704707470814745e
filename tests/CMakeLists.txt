find_package(GTest REQUIRED)
include(GoogleTest)

add_library(ltemimo_fixtures OBJECT support/fixtures.cpp)
target_include_directories(ltemimo_fixtures PUBLIC .)
target_link_libraries(ltemimo_fixtures PUBLIC ltemimo_internal GTest::gmock_main)
# The sanitizers watch the library. The tests' own code builds sooner without them.
target_compile_options(ltemimo_fixtures PUBLIC ${ltemimo_light_optimisation} $<$<CONFIG:Sanitize>:-fno-sanitize=all>)

# Tests run in the project's root.
function(ltemimo_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ltemimo_fixtures)
  gtest_discover_tests(${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600)
endfunction()

# Its folders mirror those of src.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/cuda/[a-z_]+.cpp$|/allocation_test.cpp$")
ltemimo_test(ltemimo_tests ${sources} support/oracle.cpp)
if(NOT CMAKE_BUILD_TYPE STREQUAL "Lint")
  set_target_properties(ltemimo_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
endif()

ltemimo_test(allocation_tests engine/allocation_test.cpp)

if(ltemimo_with_cuda)
  ltemimo_test(stream_tests cuda/kernels.cu cuda/stream_pool_test.cpp)
  add_library(stand_in_driver SHARED cuda/stand_in_driver.cpp)
  target_link_libraries(stand_in_driver PRIVATE ltemimo_options)
  set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand-in)
  add_test(NAME cli.broken_driver WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND tests/cli/broken_driver_test.sh $<TARGET_FILE:ltemimo_cli> $<TARGET_FILE_DIR:stand_in_driver>)
  add_test(NAME reproducers COMMAND tests/driver_check/reproducer_test.sh $<TARGET_FILE:ltemimo_cli> "${CMAKE_CUDA_COMPILER}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endif()

if(TARGET CUDA::cupti)
  add_library(fault_injection MODULE cuda/fault_injection.cpp)
  target_link_libraries(fault_injection PRIVATE CUDA::cupti ltemimo_options)
endif()

# These time the GPU, so nothing may run beside them.
add_executable(driver_tests cuda/driver_test.cpp)
target_link_libraries(driver_tests PRIVATE ltemimo ltemimo_options GTest::gtest_main)
gtest_discover_tests(driver_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST PROPERTIES RUN_SERIAL ON)
add_test(NAME streams.check COMMAND ltemimo_cli streams check --junit streams.xml)
set_tests_properties(streams.check PROPERTIES LABELS driver SKIP_RETURN_CODE 77 RUN_SERIAL ON)

add_test(NAME cli COMMAND tests/cli/cli_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME cli.calibrate COMMAND tests/cli/calibrate_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME cli.link COMMAND tests/cli/link_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME cli.maps COMMAND tests/cli/maps_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME cli.scenarios COMMAND tests/cli/scenarios_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME cli.sweep COMMAND tests/cli/sweep_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME tools.browser COMMAND tests/cli/browser_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME tools.gdal COMMAND tests/cli/gdal_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME tools.mpi COMMAND tests/cli/mpi_test.sh $<TARGET_FILE:ltemimo_cli>)
set_tests_properties(tools.browser tools.gdal tools.mpi PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME cli.streams COMMAND tests/cli/streams_test.sh $<TARGET_FILE:ltemimo_cli>)
add_test(NAME package.install COMMAND tests/package/package_test.sh install "${PROJECT_BINARY_DIR}")
add_test(NAME package.fetch COMMAND tests/package/package_test.sh fetch)
set_tests_properties(cli cli.calibrate cli.link cli.maps cli.scenarios cli.sweep cli.streams tools.browser tools.gdal
  tools.mpi package.install package.fetch PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" TIMEOUT 1200)
set_tests_properties(package.install package.fetch PROPERTIES LABELS package)

# The lint preset's sources lie in the build tree, where clang-tidy looks for this folder's settings.
configure_file(.clang-tidy .clang-tidy COPYONLY)
