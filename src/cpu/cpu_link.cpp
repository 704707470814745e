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

  ThreadPool& threads;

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
