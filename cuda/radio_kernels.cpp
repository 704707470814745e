#include "cuda/radio_kernels.hpp"

#include "cuda/cuda_launcher.hpp"
#include "mac/network_mac.hpp"

namespace ltemimo::cuda {
namespace {

/// cuBLAS takes a launch for each drop of a batch, which is all that a small network's product costs. The choice must
/// not depend on the batch, since the two ways round differently.
bool has_large_products(const Dimensions& size) {
  return size.has_distant_links() && (size.users > 512 || size.cells > 32);
}

}  // namespace

RadioKernels::RadioKernels(const Workload& workload, ThreadPool& threads) : workload_{workload}, memory_{&threads} {
  for (const auto& scenes : workload.scenes) carriers_.push_back(Scene::place(scenes, memory_));
  PerDirection<std::vector<MacView>> placed;
  for (const Direction direction : directions) {
    if (workload.runs_mac(direction)) placed[direction] = NetworkMac::place(workload.macs[direction], memory_);
  }
  for (std::size_t drop = 0; drop < std::min(placed.downlink.size(), placed.uplink.size()); ++drop)
    share_pdcch(placed.downlink[drop], placed.uplink[drop]);
  for (const Direction direction : directions) {
    const std::vector<MacView>& views = placed[direction];
    if (views.empty()) continue;
    macs_[direction] = {reinterpret_cast<const MacView*>(memory_.upload(std::as_bytes(std::span{views}))),
                        workload.drops(), views.front().params.cells, views.front().params.carriers};
  }
}

StreamPool::Kernels RadioKernels::fading() const {
  return [this](const StreamContext& context) {
    const CudaLauncher launcher{context.stream, nullptr, static_cast<unsigned>(workload_.drops())};
    for (int carrier = 0; carrier < std::ssize(carriers_); ++carrier) {
      const FadingView& view = carriers_[carrier].fading;
      for (const Direction direction : directions) {
        if (view.channel.size.enabled[direction])
          launcher.fading(view, direction, workload_.fading_list(context.input, carrier));
      }
    }
    return cudaGetLastError();
  };
}

StreamPool::Kernels RadioKernels::phy(Direction direction, int streams) {
  std::deque<OfStream>& pool = pools_.emplace_back();
  const bool runs_mac = workload_.runs_mac(direction);
  while (std::ssize(pool) < streams) {
    pool.push_back({memory_.allocate(workload_.layouts[direction].value().workspace_bytes()),
                    runs_mac ? memory_.allocate_zeros(workload_.inner_bytes(direction)) : nullptr,
                    runs_mac && streams > 1 ? create_untimed_event() : nullptr});
  }
  return [this, direction, &pool](const StreamContext& context) {
    enqueue(direction, pool, context);
    return cudaGetLastError();
  };
}

void RadioKernels::follow_news(Tti now) {
  const DeviceScope scope{memory_.device()};
  for (const Direction direction : directions) {
    if (workload_.runs_mac(direction))
      follow_news_of_cells(macs_[direction], static_cast<int>(now), cudaStreamPerThread);
  }
  require(cudaGetLastError(), "updating the MAC");
  require(cudaStreamSynchronize(cudaStreamPerThread), "updating the MAC");
}

void RadioKernels::enqueue(Direction direction, std::deque<OfStream>& pool, const StreamContext& context) const {
  OfStream& own = pool[context.index];
  const JobLayout& layout = workload_.layouts[direction].value();
  const MacJob job = layout.job(workload_.buffers(direction, context.input, context.output, own.inner));
  const bool runs_mac = workload_.runs_mac(direction);
  if (own.stepped)
    wait_across_jobs(context.stream, pool[(context.index + pool.size() - 1) % pool.size()].stepped.get());
  if (runs_mac) step_cells(macs_[direction], job, context.stream);
  if (own.stepped) record_across_jobs(context.stream, own.stepped.get());

  constexpr int above_the_fading = -1;
  for (int carrier = 0; carrier < std::ssize(layout.shapes()); ++carrier) {
    const SceneViews& views = carriers_[carrier];
    const JobRecord& phy = job.carriers[carrier].phy;
    const JobView view{views.jobs[direction], phy.input, phy.output, layout.workspace(own.workspace, carrier)};
    const bool large = has_large_products(view.channel.size);
    if (large && !own.blas) own.blas.emplace(context.stream);  // In its first run.
    const CudaLauncher launcher{context.stream, large ? own.blas->handle() : nullptr,
                                static_cast<unsigned>(workload_.drops()), above_the_fading};
    launcher.transmitters(view);
    if (view.fades_on_demand) launcher.fading(views.fading, direction, view.workspace.on_demand);
    launcher.receivers(view, layout.shapes()[carrier]);
    launcher.measurements(view, layout.shapes()[carrier]);
  }
  if (runs_mac) conclude_cells(macs_[direction], job, context.stream);
}

}  // namespace ltemimo::cuda
