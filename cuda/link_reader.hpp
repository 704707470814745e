#pragma once

#include "cuda/device_memory.hpp"
#include "engine/link_requests.hpp"

namespace ltemimo::cuda {

/// Has the GPU compute some links' matrices, as a channel of their own in which each is the only link of one user.
/// The rays of explicit links are copied within the GPU. Those of others are drawn on the host.
class LinkReader {
 public:
  static constexpr std::size_t most_links = 1024;

  /// Those of these indices, which are of one scene. Both must outlive it.
  LinkReader(const LinkRequests& requests, std::span<const int> indices);

  [[nodiscard]] std::size_t scratch_bytes() const;

  /// On the calling thread's stream, into their places among `all`. It needs so many bytes on each side.
  void enqueue(const DeviceMemory& memory, std::byte* pinned, std::byte* scratch, std::byte* all) const;

 private:
  struct Arrays;

  [[nodiscard]] Arrays carve(Carver& block) const;

  const LinkRequests& requests_;
  std::span<const int> indices_;
  const Scene& scene_;
  int count_;
  int segments_;  // Of each link.
};

}  // namespace ltemimo::cuda
