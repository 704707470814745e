#include "cpu/cpu_launcher.hpp"
#include "cpu/cpu_stages.hpp"
#include "propagation/map_stage.hpp"

namespace ltemimo::LTEMIMO_INSTRUCTIONS {

void run_map(ThreadPool& threads, const MapView& map) {
  const MapPixels<Pack> stage{map};
  CpuLauncher{threads}.run(stage, stage.items());
}

}  // namespace ltemimo::LTEMIMO_INSTRUCTIONS
