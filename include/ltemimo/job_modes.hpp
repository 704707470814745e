#pragma once

// How a job is put on a CUDA stream, and how its end is noticed.

#pragma GCC visibility push(default)
namespace ltemimo {

enum class LaunchMode {
  graph,   ///< One CUDA graph a job.
  single,  ///< Every copy, kernel and callback by a call of its own.
};

enum class Completion {
  callback,  ///< A host function ends each job.
  polling,   ///< Whoever waits asks the stream, so a job counts as finished no earlier than that.
};

}  // namespace ltemimo
#pragma GCC visibility pop
