add_library(ltemimo SHARED)
add_library(ltemimo::ltemimo ALIAS ltemimo)
target_include_directories(ltemimo PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(ltemimo PUBLIC cxx_std_20)
set_target_properties(ltemimo PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Each layer uses only those above it.
ltemimo_layer(core
  SOURCES core/latency_histogram.cpp core/logger.cpp core/thread_pool.cpp
  USES Threads::Threads fmt::fmt spdlog::spdlog)
ltemimo_layer(lte
  SOURCES lte/carrier.cpp lte/codebook.cpp lte/tbs_tables.cpp lte/transport_block.cpp
  USES ltemimo_core)
ltemimo_layer(scenario
  SOURCES scenario/dimensions.cpp scenario/fields.cpp scenario/resolve.cpp
  USES ltemimo_lte)
ltemimo_layer(channel
  SOURCES channel/clusters.cpp channel/coupling.cpp channel/deployment.cpp channel/drop.cpp channel/gaussian_field.cpp
          channel/large_scale.cpp channel/model_tables.cpp channel/propagation.cpp channel/time_grid.cpp
          channel/user_drop.cpp
  USES ltemimo_scenario)
ltemimo_layer(phy
  SOURCES phy/error_model.cpp phy/job.cpp phy/job_writer.cpp phy/mutual_information.cpp phy/scene.cpp
  USES ltemimo_channel)
