#include "cuda/radio_kernels.hpp"

#include "cuda/cuda_launcher.hpp"

namespace ltemimo::cuda {

RadioKernels::RadioKernels(const Workload& workload, ThreadPool& threads)
    : memory_{&threads},
      views_{workload.scene.place(memory_)},
      shapes_{workload.shapes},
      max_samples_{workload.max_samples} {}

StreamPool::Kernels RadioKernels::fading() const {
  return [view = views_.fading, max_samples = max_samples_](const StreamContext& context) {
    CudaLauncher{context.stream, nullptr}.fading(view, context.input, max_samples);
    return cudaGetLastError();
  };
}

StreamPool::Kernels RadioKernels::phy(Direction direction, int streams) {
  const JobShape& shape = shapes_[direction].value();
  std::vector<JobWorkspace> workspaces(streams);
  for (JobWorkspace& workspace : workspaces) workspace = shape.workspace(memory_.allocate(shape.workspace_bytes()));

  return
      [view = views_.jobs[direction], shape, workspaces, &blas = blas_.emplace_back()](const StreamContext& context) {
        const bool multiplies = view.channel.size.has_distant_links();
        if (multiplies && context.index == std::ssize(blas)) blas.emplace_back(context.stream);  // In its first run.
        const CudaLauncher launcher{context.stream, multiplies ? blas[context.index].handle() : nullptr};
        const JobView job{view, shape.input(context.input), shape.output(context.output), workspaces[context.index]};
        launcher.receivers(job);
        launcher.measurements(job, shape);
        return cudaGetLastError();
      };
}

}  // namespace ltemimo::cuda
