#include "cpu/link_matrices.hpp"

#include "cpu/cpu_stages.hpp"

namespace ltemimo {
namespace {

/// Into its place among `all`, which are zeros.
void write_matrices(const LinkRequest& request, Direction direction, int index, ChannelMatrices& all) {
  const Scene& scene = *request.scene;
  const Dimensions& size = scene.channel().size;
  const int rx_antennas = size.rx_antennas(direction);
  const int tx_antennas = size.tx_antennas(direction);
  const int entries = rx_antennas * tx_antennas;
  // [tile][entry][real or imaginary][PRB], as a `LinkTile` has them on the CPU.
  Buffer<float> tiles{std::size_t{2} * padded_prbs(size.carrier) * entries};
  int count = 1;
  Sample sample{0, static_cast<int>(all.tti)};
  ThreadPool alone{1};
  const LoneLink lone = request.link();
  cpu_stages().fading(alone, lone.view(scene.channel_settings(), reinterpret_cast<std::byte*>(tiles.data())), direction,
                      {1, &count, &sample});

  const float noise_amplitude = request.noise_amplitude(direction);
  for (int prb = 0; prb < size.carrier.prbs; ++prb) {
    const std::size_t first_row = (std::size_t{1} * index * all.prbs + prb) * all.receive_antennas;
    for (int entry = 0; entry < entries; ++entry) {
      const float* part = &tiles[(prb / tile_prbs * entries + entry) * 2 * tile_prbs + prb % tile_prbs];
      all.values[(first_row + entry / tx_antennas) * all.transmit_antennas + entry % tx_antennas] =
          std::complex{part[0], part[tile_prbs]} * noise_amplitude;
    }
  }
}

}  // namespace

ChannelMatrices link_matrices(const LinkRequests& requests) {
  ChannelMatrices all{requests.shape, std::vector<std::complex<float>>(requests.shape.size())};
  for (int index = 0; const LinkRequest& request : requests.links)
    write_matrices(request, requests.direction, index++, all);
  return all;
}

}  // namespace ltemimo
