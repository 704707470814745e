// Usage: cliffs cpu|cuda [TTIS]
// Times the reference over a grid of features, beside the bytes and operations that each case needs. A case is a cliff
// if it takes over twice as long as that work explains, and the exit status is then 1. Run it from the project's root.

#include "benchmarks/fresh_process.hpp"
#include "fading/link_tile.hpp"
#include "fading/rays.hpp"
#include "fading/time_grid.hpp"
#include "scenario/link_rules.hpp"

namespace {

using namespace ltemimo;
using Settings = std::vector<std::string>;

/// Of one TTI.
struct Work {
  double bytes = 0;       // Of rays and matrices.
  double operations = 0;  // Real multiplications and additions.
};

/// Counts what the stages must do for the grants and measurements of one carrier and direction.
class WorkCounter {
 public:
  WorkCounter(const Scenario& scenario, Direction direction)
      : size_{dimensions_of(scenario)},
        downlink_{direction == Direction::downlink},
        rx_(size_.rx_antennas(direction)),
        tx_(size_.tx_antennas(direction)),
        clock_{TimeGrid{scenario, 4}.clock(0, 0)},
        measuring_{1.0 * size_.users /
                   (downlink_ ? scenario.downlink.csi_period_ms : scenario.uplink.sounding_period_ms)},
        prb_bytes_{1.0 * link_tile_offset(static_cast<int>(rx_ * tx_), size_.links) / tile_prbs} {
    const Codebook& book = codebook_of(scenario, direction, static_cast<int>(tx_));
    const int ranks = std::min({static_cast<int>(std::min(rx_, tx_)), link_settings(scenario, direction).max_rank,
                                layer_limit(scenario, direction)});
    for (int rank = 1; rank <= ranks; ++rank) {
      const PrecoderSet& set = book.of_rank[rank - 1];
      search_operations_ += set.groups * set.group_size * set.turns() * equaliser_operations(rank);
    }
  }

  void add(Work& work, std::span<const GrantOutcome> grants, int carrier) const {
    const double prbs = size_.carrier.prbs;
    const double entries = rx_ * tx_;
    double granted = 0;
    for (const GrantOutcome& outcome : grants) {
      if (outcome.grant.carrier != carrier) continue;
      ++granted;
      const double own_prbs = outcome.grant.prbs.size();
      add_reads(work, own_prbs);
      work.operations += own_prbs * (size_.links * (8 * entries * tx_ + 4 * entries * rx_) +
                                     equaliser_operations(outcome.grant.rank));  // H Q H^H
    }
    work.operations += measuring_ * prbs * search_operations_;
    if (downlink_) {
      add_reads(work, measuring_ * prbs);
      work.operations += measuring_ * prbs * size_.links * 4 * entries * rx_;  // H H^H
    }
    const double active = granted + measuring_ * (1 - granted / size_.users);
    const double samples = clock_.on_demand() ? active : 1.0 * size_.users / clock_.period_ms;
    constexpr double taps = 20;
    constexpr double phasor_operations = 40;
    work.bytes +=
        samples * (static_cast<double>(size_.links) * (sizeof(LinkRays) + sizeof(PathRays) / 3.0) + prbs * prb_bytes_);
    work.operations +=
        samples * size_.links * taps * (rays_per_tap * (8 * entries + phasor_operations) + 4 * prbs * entries);
  }

 private:
  /// The precoded channel, its Gram matrix and that one's inverse.
  [[nodiscard]] double equaliser_operations(int rank) const {
    return 8 * rank * (rx_ * tx_ + rx_ * rank + rank * rank);
  }

  /// Of the spline, through all of one user's links.
  void add_reads(Work& work, double prbs) const {
    work.bytes += prbs * prb_bytes_ * (clock_.on_demand() ? 1 : spline_samples);
    work.operations += prbs * size_.links * rx_ * tx_ * 4 * spline_samples;
  }

  Dimensions size_;
  bool downlink_;
  double rx_;
  double tx_;
  SampleClock clock_;
  double measuring_;  // Users in a TTI.
  double prb_bytes_;  // Of one sample of all of a user's links.
  double search_operations_ = 0;
};

/// The mean over a short run.
Work count_work(Scenario scenario, const EngineOptions& engine) {
  scenario.run.duration_ms = 100;
  Work work;
  const auto count = [&](const TtiOutcome& outcome) {
    for (const Direction direction : directions) {
      for (int carrier = 0; outcome.measured && carrier < carriers_of(scenario, direction); ++carrier) {
        WorkCounter{on_carrier(scenario, carrier), direction}.add(
            work, direction == Direction::downlink ? outcome.downlink : outcome.uplink, carrier);
      }
    }
  };
  const auto ttis = static_cast<double>(run(scenario, {.engine = engine, .on_tti = count}).ttis);
  return {work.bytes / ttis, work.operations / ttis};
}

std::vector<std::pair<std::string, Settings>> grid() {
  const std::string mode_9 = "downlink.transmission_mode=9";
  const auto traffic = [](const std::string& model, const std::string& rate = "") {
    Settings both;
    for (const std::string key : {"downlink.traffic.", "uplink.traffic."}) {
      both.push_back(fmt::format("{}model={}", key, model));
      if (!rate.empty()) both.push_back(key + rate);
    }
    return both;
  };
  const auto both = [](const std::string& setting) { return Settings{"downlink." + setting, "uplink." + setting}; };
  return {
      {"reference", {}},
      {"1 port", {"cells.ports=1", "downlink.transmission_mode=1"}},
      {"2 ports", {"cells.ports=2", "cells.rx_antennas=2"}},
      {"4 x 4", {"users.antennas=4"}},
      {"8 x 2", {"cells.ports=8", mode_9}},
      {"8 x 4", {"cells.ports=8", mode_9, "users.antennas=4"}},
      {"8 x 8", {"cells.ports=8", mode_9, "users.antennas=8"}},
      {"uplink 1 x 8", {"cells.rx_antennas=8"}},
      {"uplink 2 x 4", {"users.tx_antennas=2"}},
      {"uplink 4 x 4", {"users.tx_antennas=4", "users.antennas=4"}},
      {"MRC", both("receiver=mrc")},
      {"zero forcing", both("receiver=zf")},
      {"MMSE", both("receiver=mmse")},
      {"SIC", both("receiver=mmse_sic")},
      {"mode 2", {"downlink.transmission_mode=2"}},
      {"mode 3", {"downlink.transmission_mode=3"}},
      {"mode 9", {mode_9}},
      {"multi-user", {mode_9, "downlink.multi_user=true", "uplink.multi_user=true"}},
      {"1.4 MHz", {"carrier.bandwidth_mhz=1.4"}},
      {"5 MHz", {"carrier.bandwidth_mhz=5"}},
      {"20 MHz", {"carrier.bandwidth_mhz=20"}},
      {"TDD 1", {"carrier.tdd_config=1"}},
      {"TDD 2", {"carrier.tdd_config=2"}},
      {"2 carriers", {"secondary_carrier=[{frequency_ghz=0.8,bandwidth_mhz=10}]"}},
      {"3 carriers", {"secondary_carrier=[{frequency_ghz=0.8,bandwidth_mhz=10},{frequency_ghz=2.6,bandwidth_mhz=20}]"}},
      {"16 explicit links", {"channel.explicit_links=16"}},
      {"20 km/h", {"users.speed_kmh=20"}},
      {"120 km/h", {"users.speed_kmh=120"}},
      {"files", traffic("ftp3", "files_per_s=0.2")},
      {"voice", traffic("voip")},
      {"video", traffic("video", "rate_kbps=1000")},
      {"round robin", both("scheduler=round_robin")},
      {"category 1", {"users.category=1"}},
      {"soft reuse", {"coordination.reuse=soft"}},
      {"closed-loop power", {"uplink.target_sinr_db=8"}}};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  const EngineOptions engine{.backend = benchmarks::backend_named(words, "Usage: cliffs cpu|cuda [TTIS]")};
  const int ttis = words.size() > 1 ? std::stoi(words[1]) : engine.backend == Backend::cuda ? 1000 : 50;
  fmt::print("{:<20}{:>10}{:>10}{:>10}{:>12}{:>8}\n", "", "us/TTI", "MB", "GFLOP", "explained", "ratio");
  std::optional<std::pair<double, Work>> reference;
  int cliffs = 0;
  for (const auto& [name, settings] : grid()) {
    Scenario scenario = resolve(load_scenario("scenarios/reference.toml", settings));
    scenario.run.duration_ms = ttis;
    const double us = run(scenario, {.engine = engine}).timing.wall_us_per_tti;
    const Work work = count_work(scenario, engine);
    if (!reference) reference = {us, work};
    // Less work than the reference's takes as many steps, one after the other.
    const double explained_us = reference->first * std::max({1.0, work.bytes / reference->second.bytes,
                                                             work.operations / reference->second.operations});
    const bool is_cliff = us > 2 * explained_us;
    cliffs += is_cliff ? 1 : 0;
    fmt::print("{:<20}{:>10.0f}{:>10.0f}{:>10.2f}{:>12.0f}{:>8.2f}{}\n", name, us, work.bytes / 1e6,
               work.operations / 1e9, explained_us, us / explained_us, is_cliff ? "  CLIFF" : "");
    std::fflush(stdout);
  }
  return cliffs == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
