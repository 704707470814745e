// Sets the fused fading kernel against tensor cores and batched cuBLAS products, on one sample of every downlink of
// scenarios/reference.toml. Run it from the project's root.

#include <cuda_fp16.h>

#include <ltemimo/ltemimo.hpp>
#include <random>
#include <vector>

#include "benchmarks/device_time.cuh"
#include "cuda/blas.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/run_stage.cuh"
#include "fading/sum_rays.hpp"
#include "phy/scene.hpp"
#include "rrc/cell_selection.hpp"

namespace {

using namespace ltemimo;
using benchmarks::print_device_ms;
using cuda::require;

constexpr int entries = 8;
using Fused = SumRays<float, 2, 4>;

/// Two values in half precision, and what that leaves of them.
struct Halves {
  __device__ Halves(float first, float second)
      : high{__floats2half2_rn(first, second)},
        low{__floats2half2_rn(first - __low2float(high), second - __high2float(high))} {}

  __half2 high;
  __half2 low;
};

/// c += a b on 16 x 8 x 8 matrices, in PTX's layout: a thread has two neighbours in rows g and g + 8 of a and c, and in
/// column g of b, where g is its number over 4.
__device__ void multiply_add(float (&c)[4], __half2 a_top, __half2 a_bottom, __half2 b) {
  const auto word = [](__half2 pair) { return reinterpret_cast<const unsigned&>(pair); };
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(word(a_top)), "r"(word(a_bottom)), "r"(word(b)));
}

enum class Transform { none, halves, split_halves };

/// The fused stage with another transform. Without one it stores its taps, as a product that followed would need.
template <Transform Kind>
struct Variant : Fused {
  template <class Team>
  __device__ void run(const Team& team, Scratch& scratch, int item) const {
    const Sample sample = reinterpret_cast<const Sample*>(input + 1)[item / channel.size.links];
    const int first = sample.user * channel.size.links;
    const int rank = channel.links[first + item % channel.size.links].rank_by_site;
    ExplicitLink link = channel.links[first + rank];
    const float amplitude = link.amplitude.downlink;
    link.amplitude.downlink = 1;  // Half precision has no range for it.
    const PathRays& path = channel.paths[link.path];
    const Rays rays{path, channel.link_rays[first + rank]};
    const SampleClock clock = channel.clocks[sample.user];
    const int tti = clock.tti_of(sample.number);
    find_taps(
        team, scratch, link, rays, tti, [&](int ray) { return path.doppler.downlink[ray] * tti; }, rays);
    const int slot = clock.slot_of(sample.number);
    const auto stored = [&](int prb) { return &channel.response<float, 2, 4>(direction, slot, rank, prb); };
    if constexpr (Kind == Transform::none) {
      if (threadIdx.x < path.taps) *stored(threadIdx.x) = scratch.taps[threadIdx.x];
    } else {
      for (int prb = 0; 2 * prb < channel.size.carrier.prbs; prb += 16)
        on_tensor_cores(scratch, path, prb, amplitude, stored);
    }
    __syncthreads();
  }

  /// Sixteen PRBs and their mirror images: the cosines and the sines of their shifts, times the taps.
  template <class Stored>
  __device__ void on_tensor_cores(const Scratch& scratch, const PathRays& path, int first_prb, float amplitude,
                                  const Stored& stored) const {
    const int group = threadIdx.x / 4;
    const int place = threadIdx.x % 4;
    const int taps = path.taps;
    float even[2][4]{};
    float odd[2][4]{};
    for (int tap = 2 * place; tap - 2 * place < taps; tap += 8) {
      const auto shift = [&](int row, int next) { return shift_of(path, tap + next, first_prb + group + row); };
      const Complex<float> s[2][2]{{shift(0, 0), shift(0, 1)}, {shift(8, 0), shift(8, 1)}};
      for (int half = 0; half < 2; ++half) {
        const auto part = [&](int of) {
          return of < taps ? reinterpret_cast<const float*>(&scratch.taps[of])[8 * half + group] : 0;
        };
        const Halves b{part(tap), part(tap + 1)};
        const auto add = [&](float(&sum)[4], Halves top, Halves bottom) {
          multiply_add(sum, top.high, bottom.high, b.high);
          if constexpr (Kind == Transform::split_halves) {
            multiply_add(sum, top.low, bottom.low, b.high);
            multiply_add(sum, top.high, bottom.high, b.low);
          }
        };
        add(even[half], {s[0][0].re, s[0][1].re}, {s[1][0].re, s[1][1].re});
        add(odd[half], {s[0][0].im, s[0][1].im}, {s[1][0].im, s[1][1].im});
      }
    }
    const int prbs = channel.size.carrier.prbs;
    for (int row = 0; row < 2; ++row) {
      const int prb = first_prb + group + 8 * row;
      for (int half = 0; half < 2 && 2 * prb < prbs; ++half) {
        const Complex<float> same{even[half][2 * row], even[half][2 * row + 1]};
        const Complex<float> turned{-odd[half][2 * row + 1], odd[half][2 * row]};
        stored(prb)->at[half][place] = (same + turned) * amplitude;
        stored(prbs - 1 - prb)->at[half][place] = (same - turned) * amplitude;
      }
    }
  }
};

/// Each link's matrices in the first slot of the first users.
std::vector<float> download(const ChannelView& channel) {
  std::vector<float> values(60 * slot_bytes(channel.size, Direction::downlink) / sizeof(float));
  require(cudaMemcpy(values.data(), channel.responses.downlink, values.size() * sizeof(float), cudaMemcpyDefault),
          "downloading the samples");
  return values;
}

double error_db(const std::vector<float>& values, const std::vector<float>& exact) {
  double error = 0;
  double power = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    error += std::pow(values[i] - exact[i], 2);
    power += std::pow(exact[i], 2);
  }
  return 10 * std::log10(error / power);
}

void try_kernels(const Scene& scene, cuda::DeviceMemory& memory) {
  const ChannelView channel = scene.place(memory).fading.channel;
  std::vector<int> list{channel.size.users};  // A `FadingHeader` and its samples.
  for (int user = 0; user < channel.size.users; ++user) list.insert(list.end(), {user, 1});
  const Fused fused{channel, Direction::downlink,
                    reinterpret_cast<const FadingHeader*>(memory.share(std::as_bytes(std::span{list})))};
  const auto time = [&](const char* name, const auto& stage) {
    require(cudaMemset(channel.responses.downlink, 0, 60 * slot_bytes(channel.size, Direction::downlink)), "clearing");
    print_device_ms(name, [&] { cuda::CudaLauncher{}.run(stage, channel.size.users * channel.size.links); });
    return download(channel);
  };
  const std::vector<float> exact = time("Fused, in single precision", fused);
  std::puts("");
  std::printf(", error %.0f dB\n",
              error_db(time("Fused, transform on tensor cores", Variant<Transform::halves>{fused}), exact));
  std::printf(", error %.0f dB\n",
              error_db(time("  with each operand split in two", Variant<Transform::split_halves>{fused}), exact));
  time("Its ray sums alone, stored as taps", Variant<Transform::none>{fused});
  std::puts("");
}

/// The products alone, on random operands that lie ready, and with only the 16 taps of an indoor link.
void try_products(const Dimensions& size, cuda::DeviceMemory& memory) {
  constexpr int taps = 16;
  const int links = size.users * size.links;
  std::vector<float> values(std::size_t{2} * links * taps * rays_per_tap * entries);
  std::ranges::generate(values, [random = std::minstd_rand{}]() mutable { return 0x1p-30F * random() - 1; });
  const auto bytes = std::as_bytes(std::span{values});
  const std::byte* left = memory.share(bytes);
  const std::byte* right = memory.share(bytes);
  std::byte* result = memory.allocate(bytes.size());
  const cuda::Blas blas{nullptr};
  const auto time = [&](const char* name, int inner, int cols, int count, cublasComputeType_t arithmetic) {
    const cuComplex one{1, 0};
    const cuComplex zero{0, 0};
    print_device_ms(name, [&] {
      if (cublasGemmStridedBatchedEx(blas.handle(), CUBLAS_OP_N, CUBLAS_OP_N, entries, cols, inner, &one, left,
                                     CUDA_C_32F, entries, entries * inner, right, CUDA_C_32F, inner, inner * cols,
                                     &zero, result, CUDA_C_32F, entries, entries * cols, count, arithmetic,
                                     CUBLAS_GEMM_DEFAULT) != CUBLAS_STATUS_SUCCESS)
        throw DeviceError{"cuBLAS refused a product."};
    });
    std::puts("");
  };
  time("cuBLAS: taps times shifts", taps, size.carrier.prbs, links, CUBLAS_COMPUTE_32F);
  time("  on tensor cores, in TF32", taps, size.carrier.prbs, links, CUBLAS_COMPUTE_32F_FAST_TF32);
  time("cuBLAS: rays times Doppler phasors", rays_per_tap, 1, links * taps, CUBLAS_COMPUTE_32F);
  time("  on tensor cores, in TF32", rays_per_tap, 1, links * taps, CUBLAS_COMPUTE_32F_FAST_TF32);
  time("  for 8 samples at once, in TF32", rays_per_tap, 8, links * taps, CUBLAS_COMPUTE_32F_FAST_TF32);
  const float copy_ms = print_device_ms("A copy, for the ceiling", [&] {
    require(cudaMemcpyAsync(result, left, bytes.size(), cudaMemcpyDefault), "copying");
  });
  std::printf(", %.2f TB/s read and written\n", 2e-9 * bytes.size() / copy_ms);
}

}  // namespace

int main() try {
  cuda::require_gpu();
  ThreadPool threads{0};
  const SharedDrop drop = make_drop(resolve(load_scenario("scenarios/reference.toml")), 0);
  const Scene scene{{drop, primary_carrier, threads}, 4, threads, select_cell};
  cuda::DeviceMemory memory;
  try_kernels(scene, memory);
  try_products(scene.channel().size, memory);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
