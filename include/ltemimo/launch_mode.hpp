#pragma once

namespace ltemimo {

enum class LaunchMode {
  graph,   ///< One CUDA graph a job.
  single,  ///< Every copy, kernel and callback by a call of its own.
};

}  // namespace ltemimo
