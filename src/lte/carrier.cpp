#include "lte/carrier.hpp"

#include <array>
#include <stdexcept>
#include <utility>

namespace ltemimo {
Carrier make_carrier(double bandwidth_mhz) {
  constexpr std::array<std::pair<double, Carrier>, 6> carriers{
      {{1.4, {6, 1, 6}}, {3, {15, 2, 4}}, {5, {25, 2, 4}}, {10, {50, 3, 6}}, {15, {75, 4, 8}}, {20, {100, 4, 8}}}};
  for (const auto& [mhz, carrier] : carriers) {
    if (mhz == bandwidth_mhz) return carrier;
  }
  throw std::invalid_argument{"not an LTE bandwidth"};
}

double crs_share(int ports) {
  return by_ports(ports, 8, 16, 24) / static_cast<double>(subcarriers_per_prb * symbols_per_subframe);
}

}  // namespace ltemimo
