#include <algorithm>
#include <cstring>

#include "cuda/cuda_executor.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/gain_kernel.hpp"
#include "cuda/streams/hung_streams.hpp"
#include "scenario/population.hpp"

namespace ltemimo::cuda {
namespace {

/// Each thread has its own stream and its own part of the buffers, so the GPU works for some while the others gather.
class CudaGainSolver final : public GainSolver {
 public:
  CudaGainSolver(const RadioEnvironment& environment, int threads)
      : GainSolver{environment}, part_gains_{gains_of_a_part(most_cells_at_a_site(environment))} {
    share_tables();
    const std::size_t bytes = threads * part_bytes();
    held_->pinned = allocate_pinned(bytes);
    on_device_ = held_->memory.allocate(bytes);
  }

  [[nodiscard]] int wave() const override { return part_queries / 2; }

  void solve(int thread, std::span<const GainQuery> queries, std::span<CellGain> gains) const override {
    while (!queries.empty()) {
      const int first_gain = queries.front().first_gain;
      const std::span most = queries.first(std::min<std::size_t>(queries.size(), part_queries));
      const std::span part{most.begin(), std::ranges::partition_point(most, [&](const GainQuery& query) {
                             return query.first_gain + query.cells <= first_gain + part_gains_;
                           })};
      solve_part(thread, part, gains.subspan(first_gain, part.back().first_gain + part.back().cells - first_gain));
      queries = queries.subspan(part.size());
    }
  }

  void follow(CellId cell) override {
    const DeviceScope scope{device_};
    AntennaForms& own = antennas_[places_[cell]] = relocated(cell);
    const std::span<const std::byte> changed = std::as_bytes(std::span{&own, 1});
    held_->memory.refresh({&changed, 1}, std::nullopt);
  }

 private:
  static constexpr int part_queries = 2048;
  static constexpr std::size_t query_bytes = part_queries * sizeof(GainQuery);

  /// Room for the usual sites, and for any one. Where sites have more cells, a part takes fewer queries.
  static int gains_of_a_part(int most_cells) {
    constexpr int usual_cells = 6;
    return std::max(part_queries * std::min(most_cells, usual_cells), most_cells);
  }

  struct Held {
    DeviceMemory memory;
    PinnedBuffer pinned;
  };
  /// To free anything is to wait for the whole device.
  struct FreeUnlessHung {
    void operator()(Held* held) const noexcept {
      if (!any_stream_hangs()) delete held;
    }
  };

  [[nodiscard]] std::size_t part_bytes() const { return query_bytes + part_gains_ * sizeof(CellGain); }

  template <class T>
  const T* upload(std::span<const T> values) {
    return values.empty() ? nullptr : reinterpret_cast<const T*>(held_->memory.upload(std::as_bytes(values)));
  }

  [[nodiscard]] AntennaForms relocated(CellId cell) const {
    AntennaForms forms = static_cast<const AntennaForms&>(environment().cell(cell));
    for (SectorAntenna* antenna : {&forms.antenna, &forms.ray_antenna})
      antenna->relocate(environment().deployment().patterns.data(), patterns_);
    return forms;
  }

  void share_tables() {
    const Deployment& deployment = environment().deployment();
    patterns_ = upload(std::span{deployment.patterns});
    places_.resize(environment().cells().count);
    for (const SiteId site : deployment.sites.ids()) {
      for (const CellId cell : environment().cells_of(site)) {
        places_[cell] = antennas_.size();
        antennas_.push_back(relocated(cell));
      }
    }
    const auto* next_cell =
        reinterpret_cast<const AntennaForms*>(held_->memory.share(std::as_bytes(std::span{antennas_})));
    const std::array<Propagation, 2> copies =
        environment().share_stages([&](std::span<const std::byte> data) { return held_->memory.upload(data); });
    const auto* stages = upload<Propagation>(copies);
    std::vector<GainSite> sites;
    for (const SiteId site : deployment.sites.ids()) {
      sites.push_back({stages + (deployment.sites[site].small ? 1 : 0), next_cell});
      next_cell += environment().cells_of(site).size();
    }
    sites_ = upload<GainSite>(sites);
  }

  void solve_part(int thread, std::span<const GainQuery> queries, std::span<CellGain> gains) const {
    const DeviceScope scope{device_};
    std::byte* const here = held_->pinned.get() + thread * part_bytes();
    std::byte* const there = on_device_ + thread * part_bytes();
    std::memcpy(here, queries.data(), queries.size_bytes());
    require(cudaMemcpyAsync(there, here, queries.size_bytes(), cudaMemcpyHostToDevice, cudaStreamPerThread),
            "uploading users' places");
    launch_gains(sites_, is_local_, reinterpret_cast<const GainQuery*>(there), static_cast<int>(queries.size()),
                 reinterpret_cast<CellGain*>(there + query_bytes), cudaStreamPerThread);
    require(cudaGetLastError(), "starting the propagation stage");
    require(cudaMemcpyAsync(here + query_bytes, there + query_bytes, gains.size_bytes(), cudaMemcpyDeviceToHost,
                            cudaStreamPerThread),
            "downloading users' gains");
    require(cudaStreamSynchronize(cudaStreamPerThread), "finding users' gains");
    std::copy_n(reinterpret_cast<const CellGain*>(here + query_bytes), gains.size(), gains.begin());
  }

  int device_ = current_device();
  int part_gains_;
  bool is_local_ = local_law(environment().scenario()).applies;
  std::unique_ptr<Held, FreeUnlessHung> held_{new Held};
  std::byte* on_device_ = nullptr;
  const MeasuredPattern* patterns_ = nullptr;
  const GainSite* sites_ = nullptr;
  std::vector<AntennaForms> antennas_;  // Site by site.
  std::vector<std::size_t> places_;     // [cell], among those.
};

}  // namespace

/// The drop's own size decides, so that its results do not depend on what it is batched with. A small drop stays on
/// the host: it would not repay the upload of its fields, nor a user of few sites the wait for a call.
std::unique_ptr<GainSolver> make_gain_solver(const RadioEnvironment& environment, int threads) {
  const std::int64_t sites = environment.deployment().sites.size();
  const std::int64_t queries = user_count(environment.scenario()) * sites;
  const bool gains = anybody_moves(environment.scenario()) ? queries >= 1000 : sites >= 16 && queries >= 10'000;
  return gains ? std::make_unique<CudaGainSolver>(environment, threads) : make_cpu_gain_solver(environment, threads);
}

}  // namespace ltemimo::cuda
