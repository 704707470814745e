#include "phy/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <ltemimo/link.hpp>
#include <sstream>
#include <vector>

#include "core/search.hpp"
#include "core/statistics.hpp"
#include "core/units.hpp"
#include "lte/carrier.hpp"
#include "lte/transport_block.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {
namespace {

/// A code block of K bits fails with probability Q((margin - gap) sqrt(K) / spread).
struct Decoder {
  float gap;
  float spread;

  [[nodiscard]] Decoder towards(const Decoder& other, float weight) const {
    return {gap + weight * (other.gap - gap), spread + weight * (other.spread - spread)};
  }
};

/// Below the turbo code's own rate, bits are repeated.
constexpr float turbo_rate = 1.0F / 3;

/// Beyond this score, the tail is below the resolution of a draw.
constexpr int sure_score = 7;

/// How far the information exceeds the code rate, as a difference of logits.
float margin(float information, float rate, float mother_rate = turbo_rate) {
  // The SNRs of repeated bits add.
  if (rate < mother_rate) {
    const InformationTable& table = information_table();
    information = table.at_log2(table.log2_sinr_for(0, information) + std::log2(mother_rate / rate)).of[0];
    rate = mother_rate;
  }
  information = std::clamp(information, 1e-9F, 1 - 1e-7F);
  return std::log(information * (1 - rate) / ((1 - information) * rate));
}

/// The curves that `ltemimo curves` measures with the bit-true chain, by modulation, block length and code rate.
class Decoders {
 public:
  Decoders() {
    std::string text =
#include "error_curves.inc"
        ;
    std::ranges::replace(text, ',', ' ');
    std::istringstream rows{text.substr(text.find('\n'))};
    rows.imbue(std::locale::classic());
    int version = 0;
    for (ErrorCurve curve; rows >> version >> curve.bits_per_symbol >> curve.block_bits >> curve.code_rate >>
                           curve.coded_bits >> curve.snr_50_db >> curve.snr_10_db;) {
      extend(rates_, static_cast<float>(curve.code_rate));
      extend(lengths_, length_scale(std::sqrt(static_cast<float>(curve.block_bits))));
      decoders_.push_back(through(curve));
    }
  }

  /// Interpolated between the curves, and held beyond them.
  [[nodiscard]] Decoder at(int bits_per_symbol, float root_bits, float rate) const {
    const auto [rate_below, rate_weight] = locate(rates_, rate);
    const auto [length_below, length_weight] = locate(lengths_, length_scale(root_bits));
    const Decoder* shorter =
        &decoders_[(modulation_index(bits_per_symbol) * lengths_.size() + length_below) * rates_.size() + rate_below];
    const Decoder* longer = shorter + rates_.size();
    return shorter[0]
        .towards(shorter[1], rate_weight)
        .towards(longer[0].towards(longer[1], rate_weight), length_weight);
  }

 private:
  /// A short block's loss goes with 1 / sqrt(K). This rises with K.
  static float length_scale(float root_bits) { return -1 / root_bits; }

  static void extend(std::vector<float>& axis, float value) {
    if (axis.empty() || value > axis.back()) axis.push_back(value);
  }

  static std::pair<std::size_t, float> locate(const std::vector<float>& axis, float value) {
    const float* above =
        &axis[1] + first_failing(static_cast<int>(axis.size()) - 2, [&](int i) { return axis[i + 1] < value; });
    return {above - &axis[1], std::clamp((value - above[-1]) / (*above - above[-1]), 0.0F, 1.0F)};
  }

  /// The decoder that passes through both of a curve's points.
  static Decoder through(const ErrorCurve& curve) {
    const auto margin_at = [&](double snr_db) {
      return margin(
          information_table().at(static_cast<float>(to_linear(snr_db)), modulation_index(curve.bits_per_symbol)),
          static_cast<float>(curve.block_bits) / static_cast<float>(curve.coded_bits));
    };
    const float gap = margin_at(curve.snr_50_db);
    return {gap,
            static_cast<float>((margin_at(curve.snr_10_db) - gap) / normal_score(0.1) * std::sqrt(curve.block_bits))};
  }

  std::vector<float> rates_;
  std::vector<float> lengths_;
  std::vector<Decoder> decoders_;
};

/// Q(score) at even steps, which enclose it at any score between them.
class NormalTails {
 public:
  NormalTails() {
    for (int step = 0; step < std::ssize(tails_); ++step)
      tails_[step] = normal_tail(static_cast<double>(step - middle) / steps_per_unit);
  }

  /// The least and the most, for a score within `sure_score`.
  [[nodiscard]] std::pair<double, double> around(float score) const {
    const auto below = static_cast<int>(static_cast<double>(score) * steps_per_unit + middle);
    return {tails_[below + 1], tails_[below]};
  }

 private:
  static constexpr int steps_per_unit = 8;
  static constexpr int middle = sure_score * steps_per_unit;

  std::array<double, 2 * middle + 2> tails_{};
};

}  // namespace

BlockFormat block_format(const BlockRules& rules, int mcs, int layers, int prbs, int elements) {
  const Mcs& entry = rules.mcs[mcs];
  return {transport_block_bits(entry.tbs_index, prbs, layers), entry.bits_per_symbol,
          coded_bits(entry, layers, elements), rules.soft_bits};
}

BlerCurve::BlerCurve(const BlockFormat& format) {
  const Segmentation code = segment(format.bits);
  if (code.total_bits > max_code_rate * format.coded_bits) return;
  const auto total_bits = static_cast<float>(code.total_bits);
  // What the soft buffer cannot hold is as good as repeated.
  const float stored_rate = total_bits / static_cast<float>(format.soft_bits);
  code_blocks_ = code.blocks;
  rate_ = total_bits / static_cast<float>(format.coded_bits);
  mother_rate_ = std::max(turbo_rate, stored_rate);
  root_bits_ = std::sqrt(total_bits / static_cast<float>(code.blocks));
  static const Decoders decoders;
  const Decoder decoder = decoders.at(format.bits_per_symbol, root_bits_, std::max(rate_, stored_rate));
  gap_ = decoder.gap;
  spread_ = decoder.spread;
}

float BlerCurve::score(float information) const {
  return code_blocks_ == 0 ? -HUGE_VALF : (margin(information, rate_, mother_rate_) - gap_) * root_bits_ / spread_;
}

double BlerCurve::error_probability_at(float score) const {
  if (std::abs(score) > sure_score) return score > 0 ? 0 : 1;
  const double one_fails = normal_tail(score);
  return code_blocks_ == 1 ? one_fails : 1 - std::pow(1 - one_fails, code_blocks_);
}

double BlerCurve::error_probability(float information) const { return error_probability_at(score(information)); }

bool BlerCurve::errs_less_than(double bound, float information) const {
  const float z = score(information);
  if (z >= -sure_score) {
    // Of n code blocks that each fail with probability q, one does with at most n q and at least n q / (1 + n q).
    static const NormalTails tails;
    const auto [least, most] = tails.around(at_most(z, sure_score));
    if (code_blocks_ * most < bound) return true;
    const double odds = code_blocks_ * least;
    if (z <= sure_score && std::max(least, odds / (1 + odds)) >= bound) return false;
  }
  return error_probability_at(z) < bound;
}

float BlerCurve::sure_information() const {
  constexpr int steps = 1024;
  const auto at = [](int step) { return static_cast<float>(step + 1) / steps; };
  return at(first_failing(steps, [&](int step) { return score(at(step)) <= sure_score; }));
}

double error_probability(const BlockFormat& format, float information) {
  return BlerCurve{format}.error_probability(information);
}

float required_information(const BlockFormat& format, double target) {
  const BlerCurve curve{format};
  if (curve.error_probability(1) > target) return 2;
  const auto bler = [&](double information) { return curve.error_probability(static_cast<float>(information)); };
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
