# What every target of this project is compiled with.
add_library(ltemimo_options INTERFACE)
target_include_directories(ltemimo_options INTERFACE "${PROJECT_SOURCE_DIR}/include")
set(ltemimo_cxx_options
    -Wall -Wextra -Wshadow
    -Wno-psabi # Vector arguments never cross the library's boundary.
    # GCC 12 takes addresses that its own loop optimiser makes for null, and then drops the stores of 8 x 8 products.
    -fno-delete-null-pointer-checks
    -fno-math-errno -fno-semantic-interposition)
set(ltemimo_cuda_options --expt-relaxed-constexpr --use_fast_math ${ltemimo_gpu_code})
if(LTEMIMO_WARNINGS_AS_ERRORS)
  list(APPEND ltemimo_cxx_options -Werror)
  list(APPEND ltemimo_cuda_options -Werror=all-warnings)
endif()
target_compile_options(ltemimo_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${ltemimo_cxx_options}>" "$<$<COMPILE_LANGUAGE:CUDA>:${ltemimo_cuda_options}>")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# For code that takes longer to compile than to run.
set(ltemimo_light_optimisation "$<$<COMPILE_LANGUAGE:CXX>:$<$<CONFIG:Release>:-O1>$<$<CONFIG:Sanitize>:-O0>>")

# Most of a file's time goes to its headers, so each target is compiled as one.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# ltemimo_layer(NAME [COLD] SOURCES pattern... [USES target...]): one folder's objects, which go into the library.
# No simulation spends its time in a cold one.
function(ltemimo_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "COLD" "" "SOURCES;USES")
  file(GLOB sources CONFIGURE_DEPENDS ${layer_SOURCES})
  add_library(ltemimo_${name} OBJECT ${sources})
  target_include_directories(ltemimo_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(ltemimo_${name} PUBLIC ltemimo_options ${layer_USES})
  set_target_properties(ltemimo_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  if(layer_COLD)
    target_compile_options(ltemimo_${name} PRIVATE ${ltemimo_light_optimisation})
  endif()
  if(NOT CMAKE_BUILD_TYPE)
    # A parent project that names no build type still gets a fast simulator.
    target_compile_options(ltemimo_${name} PRIVATE -O3 -DNDEBUG)
  endif()
  target_link_libraries(ltemimo PRIVATE ltemimo_${name})
  target_link_libraries(ltemimo_internal PUBLIC ltemimo_${name})
endfunction()
