#include "phy/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/statistics.hpp"
#include "core/units.hpp"
#include "lte/carrier.hpp"
#include "lte/transport_block.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {
namespace {

/// Where first transmissions on AWGN fail half of the time, and a tenth of it.
struct Waterfall {
  int bits_per_symbol;
  int bits;
  double snr_50_db;
  double snr_10_db;
};

/// MCS 0 to 28, then 256QAM's 20 to 27, on 6,900 resource elements.
/// Measured with srsRAN's max-log-MAP decoder: exact LLRs, 8 iterations.
constexpr int measured_elements = 6900;
constexpr Waterfall measured[]{
    {2, 1384, -6.40, -6.13},  {2, 1800, -5.26, -4.99},  {2, 2216, -4.34, -4.11},  {2, 2856, -3.18, -3.0},
    {2, 3624, -2.17, -2.01},  {2, 4392, -1.38, -1.24},  {2, 5160, -0.53, -0.37},  {2, 6200, 0.67, 0.82},
    {2, 6968, 1.36, 1.52},    {2, 7992, 2.27, 2.44},    {4, 7992, 3.17, 3.31},    {4, 8760, 3.48, 3.63},
    {4, 9912, 4.18, 4.34},    {4, 11448, 5.20, 5.33},   {4, 12960, 6.22, 6.34},   {4, 14112, 6.83, 6.97},
    {4, 15264, 7.48, 7.62},   {6, 15264, 8.33, 8.49},   {6, 16416, 8.93, 9.08},   {6, 18336, 9.99, 10.12},
    {6, 19848, 10.73, 10.89}, {6, 21384, 11.43, 11.57}, {6, 22920, 12.12, 12.27}, {6, 25456, 13.40, 13.56},
    {6, 27376, 14.28, 14.43}, {6, 28336, 14.65, 14.83}, {6, 30576, 15.65, 15.81}, {6, 31704, 16.10, 16.23},
    {6, 36696, 18.64, 18.8},  {8, 31704, 17.09, 17.24}, {8, 32856, 17.54, 17.71}, {8, 35160, 18.55, 18.71},
    {8, 36696, 19.20, 19.36}, {8, 39232, 20.21, 20.37}, {8, 40576, 20.61, 20.77}, {8, 42368, 21.33, 21.49},
    {8, 48936, 24.22, 24.41}};

/// A code block of K bits fails with probability Q((margin - gap) sqrt(K) / spread).
struct Decoder {
  float rate;
  float gap;
  float spread;
};

float code_rate(const BlockFormat& format) {
  return static_cast<float>(segment(format.bits).total_bits) / static_cast<float>(format.coded_bits);
}

/// How far the information exceeds the code rate, as a difference of logits.
float margin(float information, float rate, float stored_rate = 0) {
  // Below the turbo code's own rate, or that of what the soft buffer holds, bits are repeated, and their SNRs add.
  const float mother_rate = std::max(1.0F / 3, stored_rate);
  if (rate < mother_rate) {
    const InformationTable& table = information_table();
    information = table.at_log2(table.log2_sinr_for(0, information) + std::log2(mother_rate / rate)).of[0];
    rate = mother_rate;
  }
  information = std::clamp(information, 1e-9F, 1 - 1e-7F);
  return std::log(information * (1 - rate) / ((1 - information) * rate));
}

/// The decoder whose curve passes through both measured points.
Decoder decoder_of(const Waterfall& point) {
  const float rate = code_rate({point.bits, point.bits_per_symbol, measured_elements * point.bits_per_symbol});
  const Segmentation code = segment(point.bits);
  const auto margin_at = [&](double snr_db) {
    return margin(
        information_table().at(static_cast<float>(to_linear(snr_db))).of[modulation_index(point.bits_per_symbol)],
        rate);
  };
  const auto z_at = [&](double bler) { return normal_score(1 - std::pow(1 - bler, 1.0 / code.blocks)); };
  const double sigma = (margin_at(point.snr_10_db) - margin_at(point.snr_50_db)) / (z_at(0.1) - z_at(0.5));
  return {rate, static_cast<float>(margin_at(point.snr_10_db) - sigma * z_at(0.1)),
          static_cast<float>(sigma * std::sqrt(1.0 * code.total_bits / code.blocks))};
}

/// Interpolated between the measured rates of this modulation, and held beyond them.
Decoder decoder_at(int bits_per_symbol, float rate) {
  static const auto by_modulation = [] {
    std::array<std::vector<Decoder>, modulation_count> lists;
    for (const Waterfall& point : measured) lists[modulation_index(point.bits_per_symbol)].push_back(decoder_of(point));
    return lists;
  }();
  const std::vector<Decoder>& list = by_modulation[modulation_index(bits_per_symbol)];
  if (rate <= list.front().rate) return list.front();
  if (rate >= list.back().rate) return list.back();
  const auto above = std::ranges::lower_bound(list, rate, {}, &Decoder::rate);
  const Decoder& below = above[-1];
  const float weight = (rate - below.rate) / (above->rate - below.rate);
  return {rate, below.gap + weight * (above->gap - below.gap), below.spread + weight * (above->spread - below.spread)};
}

}  // namespace

BlockFormat block_format(const BlockRules& rules, int mcs, int layers, int prbs, int elements) {
  const Mcs& entry = rules.mcs[mcs];
  return {transport_block_bits(entry.tbs_index, prbs, layers), entry.bits_per_symbol,
          elements * layers * entry.bits_per_symbol, rules.soft_bits};
}

double SoftBuffer::error_probability() const {
  return ltemimo::error_probability(format_, information_bits_ / static_cast<float>(format_.coded_bits));
}

double error_probability(const BlockFormat& format, float information) {
  const Segmentation code = segment(format.bits);
  if (code.total_bits > max_code_rate * format.coded_bits) return 1;
  const float rate = code_rate(format);
  const float stored_rate = static_cast<float>(code.total_bits) / static_cast<float>(format.soft_bits);
  const Decoder decoder = decoder_at(format.bits_per_symbol, std::max(rate, stored_rate));
  const float block_bits = static_cast<float>(code.total_bits) / static_cast<float>(code.blocks);
  const float z = (margin(information, rate, stored_rate) - decoder.gap) * std::sqrt(block_bits) / decoder.spread;
  // Most blocks lie far to one side, where the tail is below the resolution of a draw.
  if (std::abs(z) > 7) return z > 0 ? 0 : 1;
  const double one_fails = normal_tail(z);
  return code.blocks == 1 ? one_fails : 1 - std::pow(1 - one_fails, code.blocks);
}

float required_information(const BlockFormat& format, double target) {
  if (error_probability(format, 1) > target) return 2;
  const auto bler = [&](double information) { return error_probability(format, static_cast<float>(information)); };
  return static_cast<float>(solve_falling(bler, target, 0, 1));
}

std::array<float, max_cqi + 1> cqi_thresholds(const CqiTable& table) {
  // TS 36.213 §7.2.3: at most 10% of errors with three control symbols. The block here fills six PRBs on two ports.
  const int elements = 6 * pdsch_elements_per_prb(2, 3);
  std::array<float, max_cqi + 1> made{};
  for (int cqi = 1; cqi <= max_cqi; ++cqi) {
    const Cqi& entry = table[cqi];
    const int bits = static_cast<int>(entry.efficiency() * elements) - crc_bits;
    made[cqi] = required_information({bits, entry.bits_per_symbol, elements * entry.bits_per_symbol}, 0.1);
  }
  return made;
}

}  // namespace ltemimo
