find_package(GTest REQUIRED)
include(GoogleTest)

add_library(ltemimo_fixtures OBJECT support/fixtures.cpp)
target_include_directories(ltemimo_fixtures PUBLIC .)
target_link_libraries(ltemimo_fixtures PUBLIC ltemimo_internal GTest::gmock_main)
# The sanitizers watch the library. The tests' own code builds sooner without them.
target_compile_options(ltemimo_fixtures PUBLIC ${ltemimo_light_optimisation} $<$<CONFIG:Sanitize>:-fno-sanitize=all>)
# Eigen allocates differently under AddressSanitizer, and the linker keeps one copy of each of its functions.
target_compile_definitions(ltemimo_fixtures PUBLIC $<$<CONFIG:Sanitize>:EIGEN_MALLOC_ALREADY_ALIGNED=0>)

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
  set_target_properties(ltemimo_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 24)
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
  add_executable(forking_program cuda/forking_program.cu)
  target_include_directories(forking_program PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(forking_program PRIVATE ltemimo_options)
endif()

# These time the GPU, so nothing may run beside them.
add_executable(driver_tests cuda/driver_test.cpp)
target_link_libraries(driver_tests PRIVATE ltemimo ltemimo_options GTest::gtest_main)
gtest_discover_tests(driver_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST PROPERTIES RUN_SERIAL ON)
add_test(NAME streams.check COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/support/needs_gpu.sh" $<TARGET_FILE:ltemimo_cli> streams check --junit streams.xml)
set_tests_properties(streams.check PROPERTIES LABELS driver SKIP_RETURN_CODE 77 RUN_SERIAL ON)

# ltemimo_script_test(NAME SCRIPT ARGUMENT...)
function(ltemimo_script_test name script)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endfunction()

set(command $<TARGET_FILE:ltemimo_cli>)
ltemimo_script_test(cli cli/cli_test.sh ${command})
foreach(name IN ITEMS calibrate link maps scenarios streams sweep tuning)
  ltemimo_script_test(cli.${name} cli/${name}_test.sh ${command})
endforeach()
foreach(name IN ITEMS browser gdal mpi)
  ltemimo_script_test(tools.${name} cli/${name}_test.sh ${command})
  set_tests_properties(tools.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

ltemimo_script_test(build.layers package/layers_test.sh)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_test(NAME build.unfused_mac COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mac/unfused_test.sh" $<TARGET_OBJECTS:ltemimo_mac>
    COMMAND_EXPAND_LISTS)
endif()
ltemimo_script_test(build.library package/library_test.sh ${command} $<TARGET_FILE:ltemimo>)
ltemimo_script_test(build.require_gpu package/require_gpu_test.sh ${command} $<TARGET_FILE:ltemimo_tests>
  $<TARGET_FILE:driver_tests>)
ltemimo_script_test(build.setup package/setup_test.sh)
if(ltemimo_with_cuda)
  ltemimo_script_test(build.configure package/configure_test.sh)
endif()

add_test(NAME python.install COMMAND "${PROJECT_SOURCE_DIR}/scripts/python" "${PROJECT_BINARY_DIR}" pytest pandas)
set_tests_properties(python.install PROPERTIES LABELS package FIXTURES_SETUP python COST 1000)
foreach(name IN ITEMS package manual)
  ltemimo_script_test(python.${name} python/python_test.sh "${PROJECT_BINARY_DIR}" tests/python/${name})
  set_tests_properties(python.${name} PROPERTIES LABELS package FIXTURES_REQUIRED python COST 100)
endforeach()

foreach(kind IN ITEMS install archive deb fetch)
  ltemimo_script_test(package.${kind} package/package_test.sh ${kind} "${PROJECT_BINARY_DIR}")
  set_tests_properties(package.${kind} PROPERTIES LABELS package SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(package.install package.archive package.deb PROPERTIES RESOURCE_LOCK install_manifest)

# The lint preset's sources lie in the build tree, where clang-tidy looks for this folder's settings.
configure_file(.clang-tidy .clang-tidy COPYONLY)
