#pragma once

// What the card itself can do. Kernels are timed by the GPU's own clock, from their first block's start to their last
// block's end, so no cost of the driver's enters. Each figure is the best of three. Whoever includes this has defined
// `void require(cudaError_t, const char* action)`.

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "cuda/probes/gpu_clock.cuh"

namespace controls {

constexpr int block_threads = 256;
constexpr unsigned table_words = 1U << 26;  // 256 MiB, which no cache holds.
constexpr int image_side = 1024;
constexpr int points_per_thread = 256;

struct Span {
  unsigned long long begin_ns;
  unsigned long long end_ns;
  float sink;  // Keeps the work from being optimised away.
};

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Work>
__global__ void timed(Work work, Span* span) {
  if (threadIdx.x == 0) atomicMin(&span->begin_ns, gpu_clock_ns());
  if (const float result = work(); result == -1) span->sink = result;
  __syncthreads();
  if (threadIdx.x == 0) atomicMax(&span->end_ns, gpu_clock_ns());
}

/// One cycle through the whole table: a linear congruential generator of full period.
struct LinkTable {
  unsigned* next;
  __device__ float operator()() const {
    for (unsigned i = thread_index(); i < table_words; i += gridDim.x * blockDim.x)
      next[i] = (1664525U * i + 1013904223U) % table_words;
    return 0;
  }
};

struct Chase {
  const unsigned* next;
  unsigned seed;
  int steps;
  __device__ float operator()() const {
    unsigned at = (seed + 2654435761U * thread_index()) % table_words;
    for (int step = 0; step < steps; ++step) at = next[at];
    return __uint_as_float(at);  // As a number it could not be -1, and the compiler would drop the walk.
  }
};

/// The table's first half onto its second.
struct Copy {
  uint4* table;
  __device__ float operator()() const {
    constexpr unsigned half = table_words / 8;
    for (unsigned i = thread_index(); i < half; i += gridDim.x * blockDim.x) table[half + i] = table[i];
    return 0;
  }
};

/// Each block walks a patch of 16 x 16 points down the image.
template <bool ByTexture>
struct Interpolate {
  cudaTextureObject_t texture;
  const float* image;
  __device__ float operator()() const {
    const float x = 0.9F * static_cast<float>(blockIdx.x % 64 * 16 + threadIdx.x % 16);
    float y = 0.9F * static_cast<float>(blockIdx.x / 64 % 16 * 16 + threadIdx.x / 16);
    float sum = 0;
    for (int point = 0; point < points_per_thread; ++point, y += 2.7F) {
      if constexpr (ByTexture) {
        sum += tex2D<float>(texture, x + 0.5F, y + 0.5F);
      } else {
        const float* corner = image + static_cast<int>(y) * image_side + static_cast<int>(x);
        const auto mix = [](float a, float b, float at) { return a + (at - floorf(at)) * (b - a); };
        sum += mix(mix(corner[0], corner[1], x), mix(corner[image_side], corner[image_side + 1], x), y);
      }
    }
    return sum;
  }
};

struct Arithmetic {
  float gain;
  __device__ float operator()() const {
    float x = static_cast<float>(threadIdx.x);
#pragma unroll 32
    for (int step = 0; step < 65536; ++step) x = gain * x + 0.5F;
    return x;
  }
};

template <class Attempt>
double best_of_three(const Attempt& attempt) {
  return std::min({attempt(), attempt(), attempt()});
}

class Bench {
 public:
  Bench() {
    int device = 0;
    int multiprocessors = 0;
    int threads_each = 0;
    require(cudaGetDevice(&device), "finding the GPU");
    require(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), "sizing a grid");
    require(cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, device), "sizing a grid");
    full_grid_ = multiprocessors * (threads_each / block_threads);
  }

  std::map<std::string, double> measure() {
    std::map<std::string, double> figures;
    measure_arithmetic(figures);  // First, as it also raises the clocks.
    measure_memory(figures);
    measure_interpolation(figures);
    measure_bus(figures);
    return figures;
  }

 private:
  using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;

  static Memory allocate(std::size_t bytes, bool pinned = false) {
    void* memory = nullptr;
    require(pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes), "allocating memory for the controls");
    return {memory, pinned ? cudaFreeHost : cudaFree};
  }

  template <class Work>
  double once_ns(int blocks, int threads, const Work& work) {
    Span span{~0ULL, 0, 0};
    require(cudaMemcpy(span_.get(), &span, sizeof span, cudaMemcpyHostToDevice), "starting a control");
    timed<<<blocks, threads>>>(work, static_cast<Span*>(span_.get()));
    require(cudaGetLastError(), "launching a control");
    require(cudaMemcpy(&span, span_.get(), sizeof span, cudaMemcpyDeviceToHost), "running a control");
    return static_cast<double>(span.end_ns - span.begin_ns);
  }

  template <class Work>
  double best_ns(int blocks, const Work& work) {
    return best_of_three([&] { return once_ns(blocks, block_threads, work); });
  }

  void measure_arithmetic(std::map<std::string, double>& figures) {
    figures["full_grid_us"] = best_ns(full_grid_, Arithmetic{0.999F}) / 1e3;
    figures["one_block_us"] = best_ns(1, Arithmetic{0.999F}) / 1e3;
  }

  void measure_memory(std::map<std::string, double>& figures) {
    auto* next = static_cast<unsigned*>(table_.get());
    figures["device_copy_gb_per_s"] = 4.0 * table_words / best_ns(full_grid_, Copy{static_cast<uint4*>(table_.get())});
    once_ns(full_grid_, block_threads, LinkTable{next});
    unsigned seed = 0;  // A second walk from one start would find its words in the cache.
    figures["random_access_ns"] = best_of_three([&] { return once_ns(1, 1, Chase{next, ++seed, 2048}); }) / 2048;
    figures["random_access_per_ns"] = 64.0 * full_grid_ * block_threads / best_ns(full_grid_, Chase{next, 0, 64});
  }

  void measure_interpolation(std::map<std::string, double>& figures) {
    auto* image = static_cast<float*>(table_.get());
    require(cudaMemset(image, 0x3C, sizeof(float) * image_side * image_side), "filling an image");
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {image, cudaCreateChannelDesc<float>(), image_side, image_side, sizeof(float) * image_side};
    cudaTextureDesc sampling{};
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture = 0;
    require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), "creating a texture");
    const double points = 1.0 * points_per_thread * full_grid_ * block_threads;
    figures["texture_interpolations_per_ns"] = points / best_ns(full_grid_, Interpolate<true>{texture, image});
    figures["load_interpolations_per_ns"] = points / best_ns(full_grid_, Interpolate<false>{texture, image});
    require(cudaDestroyTextureObject(texture), "destroying a texture");
  }

  void measure_bus(std::map<std::string, double>& figures) {
    constexpr std::size_t bytes = 16 << 20;
    const Memory host = allocate(bytes, true);
    cudaEvent_t events[2];
    for (cudaEvent_t& event : events) require(cudaEventCreate(&event), "creating an event");
    const auto gb_per_s = [&](void* to, const void* from) {
      return bytes / 1e6 / best_of_three([&] {
               // The first copy hides the cost of enqueueing the second.
               for (cudaEvent_t event : events) {
                 require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault), "copying");
                 require(cudaEventRecord(event), "timing a copy");
               }
               require(cudaEventSynchronize(events[1]), "timing a copy");
               float ms = 0;
               require(cudaEventElapsedTime(&ms, events[0], events[1]), "timing a copy");
               return ms;
             });
    };
    figures["download_gb_per_s"] = gb_per_s(host.get(), table_.get());
    figures["upload_gb_per_s"] = gb_per_s(table_.get(), host.get());
    for (cudaEvent_t event : events) require(cudaEventDestroy(event), "destroying an event");
  }

  Memory span_ = allocate(sizeof(Span));
  Memory table_ = allocate(sizeof(unsigned) * table_words);
  int full_grid_ = 0;  // As many blocks as the card holds at once.
};

}  // namespace controls
