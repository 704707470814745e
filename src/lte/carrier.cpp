#include "lte/carrier.hpp"

#include <array>
#include <stdexcept>
#include <utility>

namespace ltemimo {
namespace {

/// The value for 1, 2 or 4 ports.
constexpr int by_ports(int ports, std::array<int, 3> values) { return values[ports / 2]; }

}  // namespace

Carrier make_carrier(double bandwidth_mhz) {
  constexpr std::array<std::pair<double, Carrier>, 6> carriers{
      {{1.4, {6, 1, 6}}, {3, {15, 2, 4}}, {5, {25, 2, 4}}, {10, {50, 3, 6}}, {15, {75, 4, 8}}, {20, {100, 4, 8}}}};
  for (const auto& [mhz, carrier] : carriers) {
    if (mhz == bandwidth_mhz) return carrier;
  }
  throw std::invalid_argument{"not an LTE bandwidth"};
}

int pdsch_elements_per_prb(int ports, int control_symbols) {
  // Ports 2 and 3 have CRS in the second symbol, which one control symbol leaves to the PDSCH.
  const int crs = by_ports(ports, {6, 12, control_symbols == 1 ? 20 : 16});
  return subcarriers_per_prb * (symbols_per_subframe - control_symbols) - crs;
}

int pbch_elements(int ports) { return by_ports(ports, {276, 264, 240}); }

int share_of_centre(const Carrier& carrier, PrbSet prbs, int elements) {
  // They are 12 half PRBs, which straddle PRBs if the carrier's count is odd.
  const int halves =
      (prbs & PrbSet::run((carrier.prbs - 6) / 2, 6)).size() + (prbs & PrbSet::run((carrier.prbs - 5) / 2, 6)).size();
  return halves * elements / 12;
}

int pdsch_elements(const Carrier& carrier, PrbSet prbs, Tti tti, int ports, int control_symbols) {
  const int elements = prbs.size() * pdsch_elements_per_prb(ports, control_symbols);
  if (tti % 5 != 0) return elements;
  return elements -
         share_of_centre(carrier, prbs, 2 * sync_signal_elements + (tti % 10 == 0 ? pbch_elements(ports) : 0));
}

int DownlinkOverhead::elements_per_prb(int rank) const {
  const int demodulation = csi_rs_ports == 0 ? 0 : rank <= 2 ? 12 : 24;  // TS 36.211 §6.10.3.2
  return pdsch_elements_per_prb(crs_ports, control_symbols) - demodulation;
}

int DownlinkOverhead::elements(const Carrier& carrier, PrbSet prbs, Tti tti, int rank) const {
  const int all = pdsch_elements(carrier, prbs, tti, crs_ports, control_symbols);
  if (csi_rs_ports == 0) return all;
  // CSI-RS take one element for each port, here at their shortest period. TS 36.211 §6.10.5.
  const int csi_rs = tti % 5 == 1 ? csi_rs_ports : 0;
  return all - prbs.size() * (pdsch_elements_per_prb(crs_ports, control_symbols) - elements_per_prb(rank) + csi_rs);
}

double crs_share(int ports) {
  return by_ports(ports, {8, 16, 24}) / static_cast<double>(subcarriers_per_prb * symbols_per_subframe);
}

}  // namespace ltemimo
