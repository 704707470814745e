if(ltemimo_with_cuda)
  ltemimo_layer(streams
    SOURCES streams/resources.cpp streams/stream_pool.cpp
    USES ltemimo_core CUDA::cudart_static)
  target_include_directories(ltemimo_streams PUBLIC "${PROJECT_SOURCE_DIR}")
  ltemimo_layer(cuda
    SOURCES blas.cpp cuda_executor.cpp fading.cu measurements.cu receivers.cu
    USES ltemimo_engine ltemimo_streams CUDA::cublas)
else()
  ltemimo_layer(cuda SOURCES no_cuda.cpp USES ltemimo_engine)
  target_include_directories(ltemimo_cuda PUBLIC "${PROJECT_SOURCE_DIR}")
endif()
