#include "cuda/link_reader.hpp"

#include <cstring>

#include "cuda/cuda_launcher.hpp"
#include "cuda/small_kernels.hpp"

namespace ltemimo::cuda {

struct LinkReader::Arrays {
  SampleList list;
  SampleClock* clocks;
  ExplicitLink* links;
  Stride* strides;
  LinkBlend* blends;
  MatrixPlace* places;
  Copy* copies;
  std::size_t uploaded_bytes;  ///< Those above.
  LinkRays* link_rays;
  PathRays* paths;
  std::byte* responses;
};

LinkReader::LinkReader(const LinkRequests& requests, std::span<const int> indices)
    : requests_{requests},
      indices_{indices},
      scene_{*requests.links[indices.front()].scene},
      count_{static_cast<int>(indices.size())},
      segments_{scene_.changing() == nullptr ? 1 : live_segments} {}

LinkReader::Arrays LinkReader::carve(Carver& block) const {
  Dimensions size = scene_.channel().size;
  size.links = 1;
  return {SampleList::carve(block, count_),
          block.take<SampleClock>(count_),
          block.take<ExplicitLink>(count_),
          block.take<Stride>(count_),
          block.take<LinkBlend>(count_),
          block.take<MatrixPlace>(count_),
          block.take<Copy>(count_, std::size_t{2} * segments_),
          block.used_bytes(),
          block.take<LinkRays>(count_, segments_),
          block.take<PathRays>(count_, segments_),
          block.take<std::byte>(count_, slot_bytes(size, requests_.direction))};
}

std::size_t LinkReader::scratch_bytes() const {
  Carver size;
  std::ignore = carve(size);
  return size.used_bytes();
}

void LinkReader::enqueue(const DeviceMemory& memory, std::byte* pinned, std::byte* scratch, std::byte* all) const {
  const Direction direction = requests_.direction;
  Carver host_block{pinned};
  Carver device_block{scratch};
  const Arrays host = carve(host_block);
  const Arrays device = carve(device_block);
  ChannelView channel = scene_.channel_settings();
  const bool has_own_rays = std::exchange(channel.own_uplink_rays, false) && direction == Direction::uplink;
  int copies = 0;
  *host.list.count = count_;
  for (int i = 0; i < count_; ++i) {
    const LinkRequest& request = requests_.links[indices_[i]];
    const LoneLink lone = request.link();
    const FadingView view = lone.view(channel, nullptr);
    const auto gather = [&]<class Rays>(const Rays& rays, Rays& staged, Rays* to) {
      if (lone.has_drawn_rays()) staged = rays;
      const auto* from = reinterpret_cast<const std::byte*>(lone.has_drawn_rays() ? &staged : &rays);
      host.copies[copies++] = {reinterpret_cast<std::byte*>(to), lone.has_drawn_rays() ? from : memory.copy_of(from),
                               sizeof rays};
    };
    host.list.samples[i] = {i, static_cast<int>(requests_.shape.tti)};
    host.clocks[i] = {1, 0, i, 1};
    host.places[i] = {indices_[i], request.noise_amplitude(direction)};
    ExplicitLink& link = host.links[i] = *view.channel.links;
    LinkBlend& blend = host.blends[i] = segments_ > 1 ? *view.blends : LinkBlend{1, {{link.path, 0, {}, {}}}};
    if (segments_ > 1) host.strides[i] = *view.strides;
    link.path = i;
    for (int number = 0; number < blend.count && !channel.identity; ++number) {
      LinkPart& part = blend.parts[number];
      const int place = i * segments_ + number;
      gather(view.channel.link_rays[part.rays + (has_own_rays ? view.uplink_rays : 0)], host.link_rays[place],
             device.link_rays + place);
      gather(view.channel.paths[part.path + (has_own_rays ? 1 : 0)], host.paths[place], device.paths + place);
      part.path = part.rays = place;
    }
  }
  require(cudaMemcpyAsync(scratch, pinned, host.uploaded_bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
          "uploading links");
  enqueue_copies(device.copies, copies, cudaStreamPerThread);

  channel.size.users = count_;
  channel.size.links = 1;
  channel.clocks = device.clocks;
  channel.links = device.links;
  channel.link_rays = device.link_rays;
  channel.paths = device.paths;
  channel.responses = {device.responses, device.responses};
  CudaLauncher{cudaStreamPerThread, nullptr}.fading(
      {channel, 0, segments_ > 1 ? device.strides : nullptr, device.blends}, direction, device.list);
  // A slot with one link is [padded PRB][receive][transmit].
  const ChannelShape own{requests_.shape.tti, count_, channel.size.carrier.prbs, channel.size.rx_antennas(direction),
                         channel.size.tx_antennas(direction)};
  enqueue_placing({device.responses, slot_bytes(channel.size, direction), own, device.places, all, requests_.shape},
                  cudaStreamPerThread);
}

}  // namespace ltemimo::cuda
