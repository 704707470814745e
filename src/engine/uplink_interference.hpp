#pragma once

#include "fading/carrier_channel.hpp"
#include "mac/network_mac.hpp"

namespace ltemimo {

/// What each cell has heard of other cells' users in the measured TTIs, as the mean over the fading. Gains and serving
/// cells hold only from one update to the next, so each stretch's energy is booked at that stretch's gains.
class UplinkInterference {
 public:
  /// Takes in what the users have sent since the last call. The MAC's tallies must have been fetched.
  void book(const NetworkMac& uplink, const Network& network, std::span<const CarrierChannel* const> channels,
            ThreadPool& threads);

  /// At the cell's first antenna and over the noise on one PRB, summed over the PRBs and TTIs in which it was on.
  [[nodiscard]] double heard(CarrierId carrier, CellId cell) const { return heard_[carrier][cell]; }

  void transfer(Archive& archive) { archive(booked_mw_ttis_, heard_); }

 private:
  std::vector<double> booked_mw_ttis_;      // [user]
  std::vector<std::vector<double>> heard_;  // [carrier][cell]
  std::vector<double> rows_;                // Scratch, as in `DistantRows`. The users' own come first.
};

}  // namespace ltemimo
