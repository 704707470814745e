#include "cpu/cpu_map.hpp"

#include "cpu/cpu_launcher.hpp"

namespace ltemimo {

void fill_map_on_cpu(MapTables& tables, Coverage& map, ThreadPool& threads) {
  MapPixels<Pack> stage{tables.view([](std::span<const std::byte> data) { return data.data(); })};
  stage.map.best_server = map.best_server.data();
  stage.map.rsrp_dbm = map.rsrp_dbm.data();
  stage.map.sinr_db = map.sinr_db.data();
  CpuLauncher{threads}.run(stage, stage.items());
}

}  // namespace ltemimo
