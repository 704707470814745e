// Each block has a threshold of SNR above which it decodes, and a curve is the distribution of those, taken as normal.

#include "link/error_curves.hpp"

#include <algorithm>

#include "core/statistics.hpp"
#include "core/units.hpp"
#include "link/link_tally.hpp"
#include "link/trials.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo::chain {
namespace {

struct Search {
  ErrorCurve curve;
  double mean_db;
  double deviation_db;
  double reach_db;  // The thresholds lie this near to the mean.
  std::vector<double> snr_db{};
  std::vector<Count> failures{};
  int sent = 0;
};

/// Sends `blocks` at each SNR of each search.
void run_round(Trials& trials, std::vector<Search>& searches, int blocks) {
  for (int index = 0; index < std::ssize(searches); ++index) {
    Search& search = searches[index];
    const ErrorCurve& curve = search.curve;
    search.failures.assign(search.snr_db.size(), {});
    KnownTransmission sent{};
    sent.format = {curve.coded_bits, curve.bits_per_symbol};
    sent.passage = {
        {0, 0, curve.bits_per_symbol, 1, 0, 0}, {}, curve.coded_bits / curve.bits_per_symbol, 0, 0, 1, 1, 0, 0};
    for (std::size_t point = 0; point < search.snr_db.size(); ++point) {
      const auto snr = static_cast<float>(to_linear(search.snr_db[point]));
      sent.rows = {{{{1, 0}}, {{1 / std::sqrt(snr), 0}}, snr}};
      for (int block = 0; block < blocks; ++block) {
        sent.passage.draws = {{}, index, search.sent++};
        trials.add(
            curve.block_bits - crc_bits, sent.passage.draws, {&sent, 1},
            [count = &search.failures[point]](const BlockResult& result) { count->add(result.correct() ? 0 : 1, 1); });
      }
    }
  }
  trials.flush();
}

/// Spearman and Kärber's moments, from single blocks spread evenly over the whole fall.
void locate(Trials& trials, std::vector<Search>& searches) {
  constexpr int points = 64;
  for (Search& search : searches) {
    search.snr_db.clear();
    for (int i = 0; i < points; ++i)
      search.snr_db.push_back(search.mean_db + search.reach_db * ((2 * i + 1.0) / points - 1));
  }
  run_round(trials, searches, 1);
  for (Search& search : searches) {
    const double step_db = 2 * search.reach_db / points;
    double first = 0;
    double second = 0;
    for (int i = 0; i < points; ++i) {
      first += search.failures[i].hits;
      second += search.failures[i].hits * (2 * i + 1);
    }
    search.mean_db += first * step_db - search.reach_db;
    search.deviation_db = std::max(std::sqrt(second - first * first) * step_db, 0.04);
    search.reach_db = std::clamp(4 * search.deviation_db, search.reach_db / 4, search.reach_db);
  }
}

/// A weighted line through the probits at three SNRs, from the middle of the fall into its tail.
void refine(Trials& trials, std::vector<Search>& searches, int blocks) {
  for (Search& search : searches) {
    search.snr_db.clear();
    for (const double deviations : {-0.3, 0.9, 1.8})
      search.snr_db.push_back(search.mean_db + deviations * search.deviation_db);
  }
  run_round(trials, searches, divide_up(blocks, 3));
  for (Search& search : searches) {
    double total = 0;
    double x = 0;
    double z = 0;
    double xx = 0;
    double xz = 0;
    for (std::size_t i = 0; i < search.snr_db.size(); ++i) {
      const double p = (search.failures[i].hits + 0.5) / (search.failures[i].trials + 1);
      const double probit = normal_score(p);
      const double weight = std::exp(-probit * probit) / (p * (1 - p));
      const double db = search.snr_db[i] - search.mean_db;
      total += weight;
      x += weight * db;
      z += weight * probit;
      xx += weight * db * db;
      xz += weight * db * probit;
    }
    // A few blocks can give any slope, even none.
    const double slope =
        std::clamp((total * xz - x * z) / (total * xx - x * x), 0.4 / search.deviation_db, 2.5 / search.deviation_db);
    search.mean_db += (x - z / slope) / total;
    search.deviation_db = 1 / slope;
  }
}

}  // namespace

std::vector<ErrorCurve> measure_curves(const ErrorCurveOptions& options, std::unique_ptr<Device> device) {
  std::vector<Search> searches;
  int most_coded_bits = 0;
  for (const int bits_per_symbol : options.bits_per_symbol) {
    for (const int block_bits : options.block_bits) {
      for (const double rate : options.code_rates) {
        const int coded_bits = bits_per_symbol * static_cast<int>(std::ceil(block_bits / rate / bits_per_symbol));
        const float limit_log2 = information_table().log2_sinr_for(
            modulation_index(bits_per_symbol), static_cast<float>(block_bits) / static_cast<float>(coded_bits));
        searches.push_back({{bits_per_symbol, block_bits, rate, coded_bits}, limit_log2 * to_db(2) + 2, 0, 6});
        most_coded_bits = std::max(most_coded_bits, coded_bits);
      }
    }
  }
  Trials trials{std::move(device), {1, most_coded_bits, 1, 0}};
  for (int round = 0; round < 3; ++round) locate(trials, searches);
  refine(trials, searches, options.blocks / 8);
  refine(trials, searches, options.blocks - options.blocks / 8);

  std::vector<ErrorCurve> curves;
  for (Search& search : searches) {
    search.curve.snr_50_db = search.mean_db;
    search.curve.snr_10_db = search.mean_db + normal_score(0.1) * search.deviation_db;
    curves.push_back(search.curve);
  }
  return curves;
}

}  // namespace ltemimo::chain
