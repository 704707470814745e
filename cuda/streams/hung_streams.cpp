#include "cuda/streams/hung_streams.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

namespace ltemimo::cuda {
namespace {

struct Abandoned {
  std::mutex mutex;
  std::vector<cudaStream_t> streams;
};

/// Never destroyed, since static objects' destructors may need it.
Abandoned& abandoned() {
  static auto* const instance = new Abandoned;
  return *instance;
}

}  // namespace

void abandon(cudaStream_t stream) noexcept {
  const std::scoped_lock lock{abandoned().mutex};
  abandoned().streams.push_back(stream);
}

bool any_stream_hangs() noexcept {
  const std::scoped_lock lock{abandoned().mutex};
  return std::ranges::any_of(abandoned().streams, is_running);
}

}  // namespace ltemimo::cuda
