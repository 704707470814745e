#include "cuda/device_memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cuda/small_kernels.hpp"

namespace ltemimo::cuda {
namespace {

/// Pinning the threads' stages takes as long as the driver needs for so much.
constexpr std::size_t least_staged_bytes = std::size_t{32} << 20;

void enqueue_upload(std::byte* to, std::span<const std::byte> data) {
  require(cudaMemcpyAsync(to, data.data(), data.size(), cudaMemcpyHostToDevice, cudaStreamPerThread), "uploading data");
}

void await_copies() { require(cudaStreamSynchronize(cudaStreamPerThread), "copying data"); }

}  // namespace

/// One thread's pinned memory. The driver would stage all copies on one thread, and takes some microseconds for each.
struct DeviceMemory::Stage {
  static constexpr int most_copies = 1024;

  Copy copies[most_copies];
  std::byte* originals[most_copies];
  alignas(Copy::alignment) std::byte bytes[std::size_t{2} << 20];
};

std::byte* DeviceMemory::allocate_zeros(std::size_t bytes) {
  std::byte* zeros = allocate(bytes);
  require(cudaMemsetAsync(zeros, 0, bytes, cudaStreamPerThread), "clearing a workspace");
  await_copies();
  return zeros;
}

const std::byte* DeviceMemory::upload(std::span<const std::byte> data) {
  std::byte* copy = allocate(data.size());
  enqueue_upload(copy, data);
  await_copies();
  return copy;
}

const std::byte* DeviceMemory::share(std::span<const std::byte> data) { return share_each({&data, 1}); }

PerDrop<const std::byte> DeviceMemory::share_each(Parts arrays) {
  const PerDrop<std::byte> copies =
      allocate_each(std::ranges::max(arrays, {}, &std::span<const std::byte>::size).size(), arrays.size());
  for (unsigned drop = 0; drop < arrays.size(); ++drop) {
    if (!arrays[drop].empty()) copies_[arrays[drop].data()] = copies.of(drop);
    shared_bytes_ += arrays[drop].size();
  }
  if (threads_ != nullptr && !staging_ && shared_bytes_ >= least_staged_bytes)
    staging_ = allocate_pinned(threads_->threads() * sizeof(Stage));
  refresh(arrays, std::nullopt);
  return copies;
}

std::byte* DeviceMemory::copy_of(const std::byte* original) const {
  const auto& [start, copy] = *std::prev(copies_.upper_bound(original));
  return copy + (original - start);
}

/// The bytes from `begin` to `end` of the parts, as if those followed each other.
template <class Byte>
void DeviceMemory::stage(std::span<const std::span<Byte>> parts, std::size_t begin, std::size_t end, int thread) {
  constexpr bool uploads = std::is_const_v<Byte>;
  const DeviceScope scope{device_};
  Stage& own = reinterpret_cast<Stage*>(staging_.get())[thread];
  int count = 0;
  std::size_t used = 0;
  const auto flush = [&] {
    enqueue_copies(own.copies, count, cudaStreamPerThread);
    require(cudaGetLastError(), "starting a copy");
    await_copies();
    for (int i = 0; i < count && !uploads; ++i) std::memcpy(own.originals[i], own.copies[i].to, own.copies[i].bytes);
    count = 0;
    used = 0;
  };
  std::size_t start = 0;
  for (const std::span<Byte> part : parts) {
    const std::size_t high = std::min(start + part.size(), end);
    for (std::size_t low = std::max(start, begin); low < high; low += Copy::most_bytes) {
      const std::span<Byte> piece = part.subspan(low - start, std::min(high - low, Copy::most_bytes));
      if (count == Stage::most_copies || used + Copy::alignment + piece.size() > sizeof own.bytes) flush();
      std::byte* const copy = copy_of(piece.data());
      used += (reinterpret_cast<std::uintptr_t>(copy) - used) % Copy::alignment;
      std::byte* const staged = own.bytes + std::exchange(used, used + piece.size());
      if constexpr (uploads) {
        std::memcpy(staged, piece.data(), piece.size());
        own.copies[count++] = {copy, staged, piece.size()};
      } else {
        own.originals[count] = piece.data();
        own.copies[count++] = {staged, copy, piece.size()};
      }
    }
    if ((start += part.size()) >= end) break;
  }
  if (count > 0) flush();
}

template <class Byte>
void DeviceMemory::exchange(std::span<const std::span<Byte>> parts, std::optional<int> thread) {
  std::size_t total = 0;
  for (const std::span<Byte> part : parts) total += part.size();
  if (staging_ && thread) return stage(parts, 0, total, *thread);
  if (staging_) {
    constexpr std::size_t share_bytes = sizeof(Stage::bytes) / 4;
    return threads_->for_ranges(static_cast<int>(divide_up(total, share_bytes)), [&](int begin, int end, int own) {
      stage(parts, begin * share_bytes, end * share_bytes, own);
    });
  }
  const DeviceScope scope{device_};
  for (const std::span<Byte> part : parts) {
    if (part.empty()) continue;
    if constexpr (std::is_const_v<Byte>) {
      enqueue_upload(copy_of(part.data()), part);
    } else {
      require(
          cudaMemcpyAsync(part.data(), copy_of(part.data()), part.size(), cudaMemcpyDeviceToHost, cudaStreamPerThread),
          "downloading data");
    }
  }
  await_copies();
}

void DeviceMemory::refresh(Parts parts, std::optional<int> thread) { exchange(parts, thread); }

void DeviceMemory::fetch(std::span<const std::span<std::byte>> parts, std::optional<int> thread) {
  exchange(parts, thread);
}

}  // namespace ltemimo::cuda
