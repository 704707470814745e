#pragma once

// The streams of this process that have timed out. To free GPU memory while one still runs would be to wait for it.

#include <cuda_runtime_api.h>

namespace ltemimo::cuda {

inline bool is_running(cudaStream_t stream) noexcept { return cudaStreamQuery(stream) == cudaErrorNotReady; }

/// The stream must never be destroyed.
void abandon(cudaStream_t stream) noexcept;

[[nodiscard]] bool any_stream_hangs() noexcept;

}  // namespace ltemimo::cuda
