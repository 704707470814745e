#include "cuda/radio_kernels.hpp"

#include "cuda/cuda_launcher.hpp"
#include "mac/network_mac.hpp"

namespace ltemimo::cuda {

RadioKernels::RadioKernels(const Workload& workload, ThreadPool& threads) : workload_{workload}, memory_{&threads} {
  for (const auto& scenes : workload.scenes) carriers_.push_back(Scene::place(scenes, memory_));
  for (const Direction direction : directions) {
    if (!workload.runs_mac(direction)) continue;
    const std::vector<MacView> views = NetworkMac::place(workload.macs[direction], memory_);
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
  std::deque<Lane>& lanes = pools_.emplace_back();
  const bool runs_mac = workload_.runs_mac(direction);
  while (std::ssize(lanes) < streams) {
    lanes.emplace_back(memory_.allocate(workload_.layouts[direction].value().workspace_bytes()),
                       runs_mac ? memory_.allocate_zeros(workload_.inner_bytes(direction)) : nullptr,
                       runs_mac && streams > 1 ? create_untimed_event() : nullptr);
  }
  return [this, direction, &lanes](const StreamContext& context) {
    enqueue(direction, lanes, context);
    return cudaGetLastError();
  };
}

void RadioKernels::enqueue(Direction direction, std::deque<Lane>& lanes, const StreamContext& context) const {
  Lane& lane = lanes[context.index];
  const JobLayout& layout = workload_.layouts[direction].value();
  const MacJob job = layout.job(workload_.buffers(direction, context.input, context.output, lane.inner));
  const bool runs_mac = workload_.runs_mac(direction);
  if (lane.stepped)
    wait_across_jobs(context.stream, lanes[(context.index + lanes.size() - 1) % lanes.size()].stepped.get());
  if (runs_mac) step_cells(macs_[direction], job, context.stream);
  if (lane.stepped) record_across_jobs(context.stream, lane.stepped.get());

  for (int carrier = 0; carrier < std::ssize(layout.shapes()); ++carrier) {
    const SceneViews& views = carriers_[carrier];
    const JobRecord& phy = job.carriers[carrier].phy;
    const JobView view{views.jobs[direction], phy.input, phy.output, layout.workspace(lane.workspace, carrier)};
    if (view.channel.size.has_distant_links() && !lane.blas) lane.blas.emplace(context.stream);  // In its first run.
    const CudaLauncher launcher{context.stream, lane.blas ? lane.blas->handle() : nullptr,
                                static_cast<unsigned>(workload_.drops()), -1};
    launcher.transmitters(view);
    if (view.fades_on_demand) launcher.fading(views.fading, direction, view.workspace.on_demand);
    launcher.receivers(view, layout.shapes()[carrier]);
    launcher.measurements(view, layout.shapes()[carrier]);
  }
  if (runs_mac) conclude_cells(macs_[direction], job, context.stream);
}

}  // namespace ltemimo::cuda
