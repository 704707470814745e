#include "cuda/device_memory.hpp"

#include <algorithm>
#include <cstring>

namespace ltemimo::cuda {
namespace {

constexpr std::size_t staged_bytes = std::size_t{4} << 20;

void enqueue_upload(std::byte* to, std::span<const std::byte> data) {
  require(cudaMemcpyAsync(to, data.data(), data.size(), cudaMemcpyHostToDevice, cudaStreamPerThread), "uploading data");
}

void await_uploads() { require(cudaStreamSynchronize(cudaStreamPerThread), "uploading data"); }

}  // namespace

std::byte* DeviceMemory::allocate_zeros(std::size_t bytes) {
  std::byte* zeros = allocate(bytes);
  require(cudaMemsetAsync(zeros, 0, bytes, cudaStreamPerThread), "clearing a workspace");
  await_uploads();
  return zeros;
}

const std::byte* DeviceMemory::share(std::span<const std::byte> data) {
  std::byte* copy = allocate(data.size());
  threads_ != nullptr&& data.size() > 8 * staged_bytes ? enqueue_staged(copy, data) : enqueue_upload(copy, data);
  await_uploads();
  copies_[data.data()] = copy;
  return copy;
}

/// The driver would stage it on one thread. Here all fill one half of a pinned buffer while the other half goes up.
void DeviceMemory::enqueue_staged(std::byte* to, std::span<const std::byte> data) {
  constexpr std::size_t piece_bytes = 64 << 10;
  if (!staging_) staging_ = allocate_pinned(2 * staged_bytes);
  for (std::size_t first = 0; first < data.size(); first += staged_bytes) {
    const std::span half{staging_.get() + first % (2 * staged_bytes), std::min(staged_bytes, data.size() - first)};
    threads_->for_ranges(static_cast<int>((half.size() - 1) / piece_bytes + 1), [&](int begin, int end) {
      const std::size_t from = begin * piece_bytes;
      std::memcpy(&half[from], &data[first + from], std::min(end * piece_bytes, half.size()) - from);
    });
    await_uploads();
    enqueue_upload(to + first, half);
  }
}

void DeviceMemory::refresh(std::span<const std::span<const std::byte>> parts) {
  for (const std::span<const std::byte> part : parts) {
    const auto& [original, copy] = *std::prev(copies_.upper_bound(part.data()));
    enqueue_upload(copy + (part.data() - original), part);
  }
  await_uploads();
}

}  // namespace ltemimo::cuda
