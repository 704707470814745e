if(ltemimo_with_cuda)
  ltemimo_layer(streams SOURCES streams/*.cpp USES ltemimo_core CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_include_directories(ltemimo_streams PUBLIC "${PROJECT_SOURCE_DIR}")
  ltemimo_layer(cuda SOURCES *.cpp *.cu USES ltemimo_engine ltemimo_streams)
  # The MAC rounds as the CPU does, so that it makes no difference where it runs.
  set_source_files_properties(mac_kernels.cu PROPERTIES
    COMPILE_OPTIONS "--fmad=false;--ftz=false;--prec-div=true;--prec-sqrt=true")
  # cuBLAS and cuFFT are opened when a GPU is first used, and are looked for in the toolkit's folder too.
  set_target_properties(ltemimo PROPERTIES
    BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}" INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR}")
  target_link_options(ltemimo_internal INTERFACE "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")
else()
  ltemimo_layer(cuda SOURCES absent/*.cpp USES ltemimo_engine)
  target_include_directories(ltemimo_cuda PUBLIC "${PROJECT_SOURCE_DIR}")
endif()
