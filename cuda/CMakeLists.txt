if(ltemimo_with_cuda)
  ltemimo_layer(streams
    SOURCES streams/device_clock.cpp streams/hung_streams.cpp streams/lane.cpp streams/resources.cpp
            streams/stream_pool.cpp
    USES ltemimo_core CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_include_directories(ltemimo_streams PUBLIC "${PROJECT_SOURCE_DIR}")
  ltemimo_layer(cuda
    SOURCES blas.cpp cuda_executor.cpp cuda_link.cpp cuda_map.cpp device_memory.cpp fading.cu fft.cpp
            interrupt_core.cpp link_kernels.cu map_kernel.cu measurements.cu radio_kernels.cpp receivers.cu
    USES ltemimo_coverage ltemimo_engine ltemimo_streams CUDA::cublas CUDA::cufft)
  ltemimo_layer(probes
    SOURCES probes/callback_order.cpp probes/card.cpp probes/case_runner.cpp probes/kernels.cu probes/probe.cpp
            probes/replay.cpp
    USES ltemimo_cuda ltemimo_detector ${CMAKE_DL_LIBS})
else()
  ltemimo_layer(cuda SOURCES no_cuda.cpp USES ltemimo_coverage ltemimo_engine ltemimo_detector)
  target_include_directories(ltemimo_cuda PUBLIC "${PROJECT_SOURCE_DIR}")
endif()
