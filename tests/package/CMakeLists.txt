# A user's project. package_test.sh builds it outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(driver LANGUAGES CXX)

if(DEFINED LTEMIMO_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ltemimo GIT_REPOSITORY "${LTEMIMO_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(ltemimo)
else()
  find_package(ltemimo 0.1 REQUIRED)
  enable_testing()
  add_test(NAME driver COMMAND ltemimo::cli streams check)
  set_tests_properties(driver PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_executable(driver minimal_driver.cpp)
target_link_libraries(driver PRIVATE ltemimo::ltemimo)
