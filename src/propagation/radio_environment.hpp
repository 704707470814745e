#pragma once

#include <optional>
#include <vector>

#include <span>
#include "fading/coupling.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

/// A user's mean gain to one cell. Linear.
struct CellGain {
  PerDirection<double> mean{};  ///< Over the fading.
  double measured = 0;          ///< What the model attaches by.
};

/// What all users of one drop and carrier share.
class RadioEnvironment {
 public:
  /// Takes a resolved scenario of one carrier, which must outlive it.
  RadioEnvironment(const Scenario& scenario, int drop, int carrier, ThreadPool& threads);
  RadioEnvironment(const RadioEnvironment&) = delete;
  RadioEnvironment& operator=(const RadioEnvironment&) = delete;
  ~RadioEnvironment() = default;

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Deployment& deployment() const { return deployment_; }
  [[nodiscard]] DropSeed seed() const { return seed_; }
  [[nodiscard]] int carrier() const { return carrier_; }
  [[nodiscard]] const UserDrop& users() const { return users_; }
  [[nodiscard]] const LargeScale& large_scale(int site) const {
    return *layers_[deployment_.sites[site].small ? 1 : 0];
  }

  struct Radio {
    CellAntenna antenna;
    CellAntenna ray_antenna;  ///< The same, but without its pattern for borrowed clusters.
    double mw;                ///< 0 while it is off.
    double bias;              ///< Range expansion.
    PerDirection<double> noise_mw;
  };
  [[nodiscard]] const Radio& radio(int cell) const { return radios_[cell]; }
  /// Writes the gains to the cells of the path's site, through the clusters of that place. `gains` has every cell.
  /// `roughly` takes the clusters of each state as one.
  void find_gains(const SitePath& path, int user_antennas, std::span<CellGain> gains, bool roughly = false) const;

  void adjust_cell(int number, const Cell& cell);

 private:
  [[nodiscard]] Radio make_radio(const Cell& cell) const;
  const Scenario& scenario_;
  Deployment deployment_;
  DropSeed seed_;
  int carrier_;
  UserDrop users_;
  std::array<std::optional<LargeScale>, 2> layers_;  // [small]
  std::vector<Radio> radios_;
};

/// On one PRB at one antenna.
[[nodiscard]] PerDirection<double> prb_noise_mw(const Scenario& scenario, bool small = false);

/// 2 if the uplink has rays of its own: a delay line's, unless it is reciprocal.
[[nodiscard]] inline int ray_copies(const Scenario& scenario) {
  return is_delay_line(scenario.channel.fading) && !scenario.carrier.tdd_config ? 2 : 1;
}

/// How many a user has at one time, or in one segment.
[[nodiscard]] inline int explicit_links(const Scenario& scenario, const Dimensions& size) {
  return size.has_distant_links() ? scenario.channel.explicit_links : size.cells;
}

}  // namespace ltemimo
