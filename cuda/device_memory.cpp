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

const std::byte* DeviceMemory::upload(std::span<const std::byte> data) {
  std::byte* copy = allocate(data.size());
  enqueue_upload(copy, data);
  await_uploads();
  return copy;
}

const std::byte* DeviceMemory::share(std::span<const std::byte> data) { return share_each({&data, 1}); }

PerDrop<const std::byte> DeviceMemory::share_each(Parts arrays) {
  const PerDrop<std::byte> copies =
      allocate_each(std::ranges::max(arrays, {}, &std::span<const std::byte>::size).size(), arrays.size());
  for (unsigned drop = 0; drop < arrays.size(); ++drop) {
    const std::span<const std::byte> data = arrays[drop];
    const bool is_large = threads_ != nullptr && data.size() > 8 * staged_bytes;
    is_large ? enqueue_staged(copies.of(drop), data) : enqueue_upload(copies.of(drop), data);
    if (is_large) await_uploads();
    copies_[data.data()] = copies.of(drop);
  }
  await_uploads();
  return copies;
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

std::byte* DeviceMemory::copy_of(const std::byte* original) const {
  const auto& [start, copy] = *std::prev(copies_.upper_bound(original));
  return copy + (original - start);
}

void DeviceMemory::refresh(Parts parts) {
  for (const std::span<const std::byte> part : parts) enqueue_upload(copy_of(part.data()), part);
  await_uploads();
}

void DeviceMemory::fetch(std::span<const std::span<std::byte>> parts) {
  for (const std::span<std::byte> part : parts) {
    require(
        cudaMemcpyAsync(part.data(), copy_of(part.data()), part.size(), cudaMemcpyDeviceToHost, cudaStreamPerThread),
        "downloading data");
  }
  require(cudaStreamSynchronize(cudaStreamPerThread), "downloading data");
}

}  // namespace ltemimo::cuda
