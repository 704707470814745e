#pragma once

#include <ltemimo/results.hpp>

#include "mac/network_mac.hpp"

namespace ltemimo {

/// The packets that have come to each cell in one direction. Users change cells, come and go only at an update, so
/// what came between two is booked to the cells that they then had.
class OfferedTraffic {
 public:
  /// Takes in what has come since the last call, some of it in measured TTIs. The MAC's state must have been fetched.
  void book(const NetworkMac& mac, const Network& network);

  /// Over `ttis` measured TTIs. `tally` is that of all the cell's carriers.
  [[nodiscard]] std::optional<OfferedLoad> load(const NetworkMac& mac, CarrierId carrier, CellId cell,
                                                const CellTally& tally, Tti ttis) const;

  void transfer(Archive& archive) { archive(users_, cells_); }

 private:
  struct Sums {
    double arrived_bits = 0;
    double variance = 0;  // Of those.
    double delivered_bits = 0;
    bool has_full_buffer = false;
  };

  std::vector<Sums> users_;  // What has been booked. Empty without packets, like the next.
  std::vector<Sums> cells_;  // [carrier][cell]
};

}  // namespace ltemimo
