add_library(ltemimo SHARED)
add_library(ltemimo::ltemimo ALIAS ltemimo)
target_include_directories(ltemimo PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(ltemimo PUBLIC cxx_std_20)
# Or an unoptimised program's copies of the same templates would replace the library's own.
target_link_options(ltemimo PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(ltemimo PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Each layer uses only those above it.
ltemimo_layer(core
  SOURCES core/interrupts.cpp core/job_log.cpp core/latency_histogram.cpp core/logger.cpp core/machine.cpp
          core/statistics.cpp core/thread_pool.cpp core/version.cpp
  USES Threads::Threads fmt::fmt spdlog::spdlog Boost::headers)
target_compile_definitions(ltemimo_core PRIVATE LTEMIMO_VERSION="${PROJECT_VERSION}")
# In a unity build, GCC would take it for a header, and warn of its private types.
set_source_files_properties(core/job_log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ltemimo_layer(lte
  SOURCES lte/carrier.cpp lte/code_blocks.cpp lte/codebook.cpp lte/frame.cpp lte/resource_grid.cpp
          lte/tbs_tables.cpp lte/tbs_translations.cpp lte/transport_block.cpp
  USES ltemimo_core)
ltemimo_layer(scenario COLD
  SOURCES scenario/default_tilt.cpp scenario/dimensions.cpp scenario/fields.cpp scenario/geography.cpp
          scenario/idle_keys.cpp scenario/link_rules.cpp scenario/population.cpp scenario/resolve.cpp
          scenario/resolve_network.cpp scenario/resolve_population.cpp scenario/spacing.cpp
  USES ltemimo_lte "${LTEMIMO_GEOGRAPHIC_LIBRARY}")
ltemimo_layer(channel
  SOURCES channel/attachment.cpp channel/changing_channel.cpp channel/cluster_field.cpp channel/multipath.cpp
          channel/coupling.cpp channel/delay_line.cpp channel/deployment.cpp channel/distant_links.cpp
          channel/districts.cpp channel/drop.cpp channel/gaussian_field.cpp
          channel/large_scale.cpp channel/measured_pattern.cpp channel/models.cpp
          channel/reach.cpp channel/route.cpp channel/shelter.cpp
          channel/surroundings.cpp channel/survey.cpp channel/time_grid.cpp channel/user_area.cpp channel/user_drop.cpp
          channel/warnings.cpp
  USES ltemimo_scenario)
ltemimo_layer(coverage COLD SOURCES coverage/link_budget.cpp coverage/map_tables.cpp USES ltemimo_channel)
ltemimo_layer(phy
  SOURCES phy/error_model.cpp phy/job.cpp phy/mutual_information.cpp phy/roster.cpp phy/scene.cpp
  USES ltemimo_channel)
ltemimo_embed(ltemimo_phy error_curves src/phy/error_curves.csv)
ltemimo_layer(mac
  SOURCES mac/bearer.cpp mac/carrier_feedback.cpp mac/carrier_mac.cpp mac/cell_mac.cpp mac/downlink_knowledge.cpp
          mac/grant_rules.cpp mac/handover.cpp mac/mcs_selector.cpp mac/muting.cpp mac/network_mac.cpp
          mac/packet_queue.cpp mac/pairing.cpp mac/schedulers.cpp mac/traffic_source.cpp mac/uplink_knowledge.cpp
  USES ltemimo_phy)
# A TTI is thousands of small calls between these files, which only one translation unit lets the compiler inline.
set_target_properties(ltemimo_mac PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# So that its AVX2 copies decide exactly as the portable ones do.
target_compile_options(ltemimo_mac PRIVATE -ffp-contract=off)
ltemimo_layer(link
  SOURCES link/air_tables.cpp link/audit_tally.cpp link/captured_channel.cpp link/channel_statistics.cpp
          link/code_tables.cpp link/coding_batch.cpp link/episode.cpp link/error_curves.cpp link/fourier.cpp
          link/link_format.cpp link/link_runner.cpp link/link_tally.cpp link/trials.cpp
  USES ltemimo_phy Eigen3::Eigen)
ltemimo_layer(engine
  SOURCES engine/auditor.cpp engine/closed_loop.cpp engine/executor.cpp engine/mobility.cpp engine/open_loop.cpp
          engine/pacer.cpp engine/pipeline.cpp engine/reach_tally.cpp engine/results_builder.cpp
          engine/traffic_verdict.cpp
  USES ltemimo_link ltemimo_mac)
ltemimo_layer(io COLD
  SOURCES io/ascii_grid.cpp io/column_titles.cpp io/coverage_files.cpp io/csv.cpp io/density_file.cpp io/document.cpp
          io/file_set.cpp io/geojson.cpp io/geotiff.cpp io/link_cases.cpp io/link_files.cpp io/link_plot.cpp
          io/link_requirements.cpp io/page.cpp io/pattern_file.cpp io/places.cpp io/result_files.cpp io/run_page.cpp
          io/scenario_reader.cpp io/scenario_writer.cpp io/site_groups.cpp io/site_header.cpp io/site_list.cpp
          io/site_notes.cpp io/site_rows.cpp io/table.cpp io/text.cpp io/timed_tables.cpp io/timeline_file.cpp
          io/output_directory.cpp io/scenario_migration.cpp
  USES ltemimo_link nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PNG::PNG TIFF::TIFF ZLIB::ZLIB
       "${LTEMIMO_CSV_LIBRARY}")
ltemimo_embed(ltemimo_io page_style src/io/pages/page.css)
foreach(script IN ITEMS charts coverage map run)
  ltemimo_embed(ltemimo_io ${script}_script src/io/pages/${script}.js)
endforeach()
ltemimo_layer(study COLD
  SOURCES study/common_ground.cpp study/dispatch.cpp study/metrics.cpp study/model_id.cpp study/paired_results.cpp
          study/plan.cpp study/run_store.cpp study/study_files.cpp study/study_reader.cpp study/verdict.cpp
  USES ltemimo_io)
ltemimo_embed(ltemimo_study study_script src/io/pages/study.js)
# Kept runs name the code that computed them by a hash of it.
set(model_files ../cuda/*.cu study/metrics.cpp api/simulation.cpp)
foreach(layer IN ITEMS channel core cpu engine lte mac phy scenario)
  list(APPEND model_files ${layer}/*.?pp ${layer}/*.csv)
endforeach()
file(GLOB model_files CONFIGURE_DEPENDS ${model_files})
set(model_id "${PROJECT_BINARY_DIR}/embedded/model_id.inc")
add_custom_command(OUTPUT "${model_id}" DEPENDS ${model_files} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${model_files}" "-DOUTPUT=${model_id}" -P "${PROJECT_SOURCE_DIR}/cmake/HashFiles.cmake")
target_sources(ltemimo_study PRIVATE "${model_id}")
set_source_files_properties(study/model_id.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ltemimo_layer(calibration
  SOURCES calibration/link_statistics.cpp calibration/measure.cpp calibration/plan.cpp calibration/report.cpp
  USES ltemimo_channel ltemimo_io)
ltemimo_layer(detector COLD
  SOURCES detector/child_process.cpp detector/comparison.cpp detector/diagnosis.cpp detector/health.cpp
          detector/judge.cpp detector/matrix.cpp detector/notes.cpp detector/probe_link.cpp detector/recorder.cpp
          detector/recording.cpp detector/recording_file.cpp detector/report_files.cpp detector/vendor_case.cpp
  USES ltemimo_io)
ltemimo_embed(ltemimo_detector controls_reproducer cuda/probes/reproducer/controls.cu)
ltemimo_embed(ltemimo_detector streams_reproducer cuda/probes/reproducer/streams.cu)
ltemimo_layer(cpu
  SOURCES cpu/cpu_executor.cpp cpu/cpu_link.cpp cpu/cpu_map.cpp cpu/fading.cpp cpu/measurements.cpp
          cpu/multiply.cpp cpu/receivers.cpp
  USES ltemimo_coverage ltemimo_engine Eigen3::Eigen)
add_subdirectory(../cuda ../cuda)
ltemimo_layer(api COLD
  SOURCES api/calibration.cpp api/coding.cpp api/coverage.cpp api/detector.cpp api/link.cpp api/phy.cpp
          api/preparation.cpp api/simulation.cpp api/study.cpp api/waveform.cpp
  USES ltemimo_calibration ltemimo_cpu ltemimo_cuda ltemimo_detector ltemimo_study)

if(LTEMIMO_BUILD_CLI)
  find_package(CLI11 REQUIRED)
  add_executable(ltemimo_cli cli/calibrate_command.cpp cli/commands.cpp cli/coverage_command.cpp cli/link_command.cpp
    cli/main.cpp cli/mpi_messenger.cpp cli/streams_command.cpp cli/sweep_command.cpp)
  add_executable(ltemimo::cli ALIAS ltemimo_cli)
  target_include_directories(ltemimo_cli PRIVATE .)
  target_compile_options(ltemimo_cli PRIVATE ${ltemimo_light_optimisation})
  # `calibrate` finds its scenarios from any directory, installed or not.
  file(RELATIVE_PATH bin_to_data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/ltemimo")
  set_property(TARGET ltemimo_cli APPEND PROPERTY COMPILE_DEFINITIONS LTEMIMO_BIN_TO_DATA="${bin_to_data}")
  if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/scenarios" "${PROJECT_BINARY_DIR}/scenarios" SYMBOLIC)
  endif()
  target_link_libraries(ltemimo_cli PRIVATE ltemimo ltemimo_options CLI11::CLI11 fmt::fmt spdlog::spdlog
    nlohmann_json::nlohmann_json)
  # Only the command uses MPI, so that a driver may bring its own.
  if(NOT LTEMIMO_MPI STREQUAL "AUTO" AND LTEMIMO_MPI)
    find_package(MPI REQUIRED COMPONENTS C)
  elseif(LTEMIMO_MPI)
    find_package(MPI COMPONENTS C)
  endif()
  if(LTEMIMO_MPI AND MPI_C_FOUND)
    target_link_libraries(ltemimo_cli PRIVATE MPI::MPI_C)
    target_compile_definitions(ltemimo_cli PRIVATE LTEMIMO_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  endif()
  set_target_properties(ltemimo_cli PROPERTIES EXPORT_NAME cli OUTPUT_NAME ltemimo
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
