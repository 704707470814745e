# ltemimo_benchmarks(LIBRARY FILE...)
function(ltemimo_benchmarks library)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE ${library} ltemimo_options fmt::fmt)
    target_compile_options(${name} PRIVATE ${ltemimo_light_optimisation})
  endforeach()
endfunction()

ltemimo_benchmarks(ltemimo backend_agreement.cpp digests.cpp estimation_loss.cpp real_time.cpp study_speed.cpp)
ltemimo_benchmarks(ltemimo_internal
  cliffs.cpp detector_rates.cpp link_speed.cpp mac_speed.cpp map_error.cpp map_speed.cpp scaling.cpp soak.cpp speed.cpp studies.cpp
  timing_cost.cpp)

if(TARGET CUDA::cupti)
  add_executable(call_trials call_trials.cu)
  target_include_directories(call_trials PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(call_trials PRIVATE ltemimo_options CUDA::cupti ${CMAKE_DL_LIBS})
  target_link_options(call_trials PRIVATE LINKER:--wrap=dlsym)
endif()
