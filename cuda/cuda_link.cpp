#include <deque>
#include <ltemimo/streams.hpp>

#include "cuda/cuda_executor.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/link_kernels.hpp"
#include "cuda/streams/hung_streams.hpp"

namespace ltemimo::cuda {
namespace {

class CudaLink final : public chain::Device {
 public:
  CudaLink(const EngineOptions& options, int streams) : options_{options}, streams_{streams} {}

  std::byte* allocate(std::size_t bytes) override { return in_use_->memory.allocate_zeros(bytes); }
  const std::byte* share(std::span<const std::byte> data) override { return in_use_->memory.share(data); }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] int streams() const override { return streams_; }

  void start(const Layout& layout) override {
    chain::Carvers sizes;
    layout(sizes);
    std::vector<std::byte*> workspaces(streams_);
    for (std::byte*& workspace : workspaces) workspace = allocate(sizes.workspace.used_bytes());
    in_use_->plans.resize(streams_);
    StreamPool& pool = in_use_->pool.emplace(
        StreamPoolOptions{"Link", streams_, sizes.input.used_bytes(), sizes.output.used_bytes(), options_.launch_mode,
                          options_.completion, TimingLevel::off, options_.stream_timeout},
        [layout, workspaces, &plans = in_use_->plans](const StreamContext& context) {
          chain::Carvers buffers{Carver{context.input}, Carver{context.output}, Carver{workspaces[context.index]}};
          launch_link(layout(buffers), context.stream, plans[context.index]);
          return cudaGetLastError();
        });
    for (int stream = 0; stream < streams_; ++stream) {
      // The stages' view of the output is not const, but the host only reads it.
      chain::Carvers buffers{Carver{pool.input(stream).data()},
                             Carver{const_cast<std::byte*>(pool.output(stream).data())}};
      hosts_.push_back(layout(buffers));
    }
  }

  [[nodiscard]] const chain::Program& host(int stream) const override { return hosts_[stream]; }
  void launch(int stream) override { in_use_->pool->launch(stream); }
  void wait(int stream) override { in_use_->pool->wait(stream); }

 private:
  struct InUse {
    DeviceMemory memory;
    std::deque<FftPlans> plans;
    std::optional<StreamPool> pool;
  };
  /// To free anything is to wait for the whole device.
  struct FreeOnceIdle {
    void operator()(InUse* in_use) const noexcept {
      if (!any_stream_hangs() && (!in_use->pool || in_use->pool->drain())) delete in_use;
    }
  };

  EngineOptions options_;
  int streams_;
  std::unique_ptr<InUse, FreeOnceIdle> in_use_{new InUse};
  std::vector<chain::Program> hosts_;
};

}  // namespace

std::unique_ptr<chain::Device> make_link(const EngineOptions& options, int streams, ThreadPool& /*threads*/) {
  return std::make_unique<CudaLink>(options, streams);
}

}  // namespace ltemimo::cuda
