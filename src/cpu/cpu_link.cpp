#include "cpu/cpu_link.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "cpu/cpu_launcher.hpp"
#include "link/fourier.hpp"
#include "link/launch.hpp"

namespace ltemimo {
namespace {

struct LinkLauncher : CpuLauncher {
  using Short = ShortPack;
  using PostEqualiserSinr = chain::TurboDecode<Short>;

  ThreadPool& threads;

  using CpuLauncher::run;
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
  /// AVX-512 has twice the registers, and shuffles 16-bit lanes in one instruction. The bits come out the same.
  void run(const PostEqualiserSinr& stage, int max_items) const {
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512vl"))
      return CpuLauncher::run(stage, max_items);
    threads.for_ranges(stage.items(), [&](int begin, int end) { decode_with_avx512(stage, begin, end); });
  }

  __attribute__((target("avx512bw,avx512vl"), flatten)) static void decode_with_avx512(const PostEqualiserSinr stage,
                                                                                       int begin, int end) {
    PostEqualiserSinr::Scratch scratch{};
    for (int item = begin; item < end; ++item) stage.run(Alone{}, scratch, item);
  }
#endif

  void transform(const chain::Transform& work) const {
    threads.for_ranges(*work.count, [&](int begin, int end) {
      chain::transform_on_host(work.data + begin * work.each * work.length, work.length, (end - begin) * work.each,
                               work.inverse);
    });
  }
};

class CpuLink final : public chain::Device {
 public:
  explicit CpuLink(ThreadPool& threads) : launcher_{CpuLauncher{threads}, threads} {}

  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(bytes).data(); }
  const std::byte* share(std::span<const std::byte> data) override {
    return std::ranges::copy(data, allocate(data.size())).out - data.size();
  }

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] int streams() const override { return 1; }

  void start(const Layout& layout) override {
    chain::Carvers sizes;
    layout(sizes);
    chain::Carvers buffers{Carver{allocate(sizes.input.used_bytes())}, Carver{allocate(sizes.output.used_bytes())},
                           Carver{allocate(sizes.workspace.used_bytes())}};
    program_ = layout(buffers);
  }

  [[nodiscard]] const chain::Program& host(int /*stream*/) const override { return program_; }
  void launch(int /*stream*/) override { chain::launch_program(launcher_, program_); }
  void wait(int /*stream*/) override {}

 private:
  LinkLauncher launcher_;
  std::vector<Buffer<std::byte>> buffers_;
  chain::Program program_;
};

}  // namespace

std::unique_ptr<chain::Device> make_cpu_link(const EngineOptions& /*options*/, int /*streams*/, ThreadPool& threads) {
  return std::make_unique<CpuLink>(threads);
}

}  // namespace ltemimo
