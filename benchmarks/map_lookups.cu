// Sets the texture unit's interpolation against plain loads, for a coverage map's two kinds of look-up. Each thread is
// a pixel that visits every site, as in the map itself, and neighbouring threads are neighbouring pixels.

#include <algorithm>
#include <cstdio>
#include <vector>

#include "benchmarks/device_time.cuh"
#include "core/interpolate.hpp"
#include "cuda/streams/resources.hpp"
#include "network/gaussian_field.hpp"

namespace {

using namespace ltemimo;
using cuda::require;

constexpr int side = 2000;  // Pixels.
constexpr float pixel_m = 5;
constexpr int sites = 64;
constexpr int texels = 1024;  // Along a shadowing map: about a fifth of its correlation distance each.
constexpr float texel_m = side * pixel_m / (texels - 1);
constexpr int angles = 721;

struct Tables {
  const GaussianField* fields;  // [site]
  const float* maps;            // [site][row][column]
  const float* cuts;            // [site][angle]
  cudaTextureObject_t map_texture;
  cudaTextureObject_t cut_texture;
};

enum class Way { shadowing_waves, shadowing_loads, shadowing_texture, pattern_loads, pattern_texture };

template <Way Chosen>
__device__ float look_up(const Tables& tables, int site, float x_m, float y_m) {
  if constexpr (Chosen == Way::shadowing_waves) {
    return tables.fields[site].at(x_m, y_m);
  } else if constexpr (Chosen == Way::shadowing_texture) {
    return tex2D<float>(tables.map_texture, x_m / texel_m + 0.5F, site * texels + y_m / texel_m + 0.5F);
  } else if constexpr (Chosen == Way::shadowing_loads) {
    const int row = static_cast<int>(y_m / texel_m);
    const float* upper = tables.maps + (site * texels + row) * texels;
    const float first = interpolate(upper, texels, x_m / texel_m);
    return first + (y_m / texel_m - row) * (interpolate(upper + texels, texels, x_m / texel_m) - first);
  } else {
    const float position = (angle_rad(y_m - site / 8 * 1250, x_m - site % 8 * 1250) / two_pi + 0.5F) * (angles - 1);
    if (Chosen == Way::pattern_texture) return tex2D<float>(tables.cut_texture, position + 0.5F, site + 0.5F);
    return interpolate(tables.cuts + site * angles, angles, position);
  }
}

template <Way Chosen>
__global__ void sum_sites(Tables tables, float* sums) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int site = 0; site < sites; ++site)
    sum += look_up<Chosen>(tables, site, pixel % side * pixel_m, pixel / side * pixel_m);
  sums[pixel] = sum;
}

__global__ void draw_maps(const GaussianField* fields, float* maps) {
  const int texel = blockIdx.x * blockDim.x + threadIdx.x;
  maps[texel] = fields[texel / texels / texels].at(texel % texels * texel_m, texel / texels % texels * texel_m);
}

template <class T>
T* managed(std::size_t count) {
  T* memory = nullptr;
  require(cudaMallocManaged(&memory, count * sizeof(T)), "allocating a table");
  return memory;
}

cudaTextureObject_t texture_of(const float* values, int columns, int rows) {
  cudaResourceDesc resource{};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  require(cudaMallocArray(&resource.res.array.array, &format, columns, rows), "allocating a texture");
  const std::size_t row_bytes = columns * sizeof(float);
  require(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, row_bytes, row_bytes, rows, cudaMemcpyDefault),
          "filling a texture");
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), "making a texture");
  return texture;
}

/// The first of a kind gives `exact`.
template <class Launch>
void measure(const char* name, const Launch& launch, const float* sums, std::vector<float>& exact) {
  benchmarks::print_device_ms(name, launch);
  if (exact.empty()) exact.assign(sums, sums + side * side);
  double squares = 0;
  for (int pixel = 0; pixel < side * side; ++pixel) squares += std::pow(sums[pixel] - exact[pixel], 2);
  std::printf(", RMS error %.2g\n", std::sqrt(squares / side / side / sites));
}

}  // namespace

int main() try {
  cuda::require_gpu();
  auto* fields = managed<GaussianField>(sites);
  auto* maps = managed<float>(std::size_t{sites} * texels * texels);
  auto* cuts = managed<float>(sites * angles);
  auto* sums = managed<float>(side * side);
  for (int site = 0; site < sites; ++site) fields[site] = {50, {{}, Purpose::large_scale_field, site}};
  for (int i = 0; i < sites * angles; ++i)
    cuts[i] = std::min(12 * std::pow((i % angles / 2.0F - 180) / 65, 2.0F), 30.0F);
  std::printf("%d sites on %d x %d pixels. Errors are in deviations of the shadowing, and in dB.\n", sites, side, side);

  Tables tables{fields, maps, cuts};
  const auto launching = [&](auto kernel) { return [&, kernel] { kernel<<<side * side / 128, 128>>>(tables, sums); }; };
  std::vector<float> exact;
  measure("Shadowing: the sum of its waves", launching(sum_sites<Way::shadowing_waves>), sums, exact);
  benchmarks::print_device_ms("Shadowing: drawing its maps",
                              [&] { draw_maps<<<sites * texels * texels / 128, 128>>>(fields, maps); });
  std::puts("");
  tables.map_texture = texture_of(maps, texels, sites * texels);
  tables.cut_texture = texture_of(cuts, angles, sites);
  measure("Shadowing: those maps by plain loads", launching(sum_sites<Way::shadowing_loads>), sums, exact);
  measure("Shadowing: those maps by the texture unit", launching(sum_sites<Way::shadowing_texture>), sums, exact);
  exact.clear();
  measure("A pattern's cut by plain loads", launching(sum_sites<Way::pattern_loads>), sums, exact);
  measure("A pattern's cut by the texture unit", launching(sum_sites<Way::pattern_texture>), sums, exact);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
