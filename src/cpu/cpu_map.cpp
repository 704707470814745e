#include "cpu/cpu_map.hpp"

#include "cpu/cpu_stages.hpp"

namespace ltemimo {

void fill_map_on_cpu(const MapPlacer& place, Coverage& map, ThreadPool& threads) {
  MapView view = place([](std::span<const std::byte> data) { return data.data(); });
  view.best_server = map.best_server.data();
  view.rsrp_dbm = map.rsrp_dbm.data();
  view.sinr_db = map.sinr_db.data();
  cpu_stages().map(threads, view);
}

}  // namespace ltemimo
