// EPA, EVA and ETU against TS 36.101 B.2 and TS 36.104 B.5.

#include "fading/delay_line.hpp"

#include <algorithm>
#include <complex>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using Coefficients = std::vector<std::complex<double>>;

/// The power at each delay in ns.
std::map<int, double> delay_profile(Fading fading) {
  const auto rays = std::make_unique<Multipath>();
  draw_delay_line(fading, {{1, 0}, Purpose::clusters, 0}, *rays);
  std::map<int, double> profile;
  for (int tap = 0; tap < rays->taps; ++tap) {
    for (int ray = 0; ray < rays_per_tap; ++ray)
      profile[static_cast<int>(std::lround(1e9 * rays->delay_s[tap]))] +=
          std::pow(rays->amplitude[ray_index(tap, ray)], 2);
  }
  return profile;
}

TEST(DelayLine, HasUnitPowerAndTheStandardsSpread) {
  for (const auto& [fading, spread_ns] : {std::pair{Fading::epa, 43}, {Fading::eva, 357}, {Fading::etu, 991}}) {
    std::array<double, 3> moments{};
    for (const auto& [delay_ns, power] : delay_profile(fading)) {
      for (int n = 0; n < 3; ++n) moments[n] += power * std::pow(delay_ns, n);
    }
    EXPECT_NEAR(moments[0], 1, 1e-6);
    EXPECT_NEAR(std::sqrt(moments[2] - moments[1] * moments[1]), spread_ns, 0.5);
  }
}

TEST(DelayLine, HasEveryTapOfTheReference) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const auto& [fading, name] : {std::pair{Fading::epa, "EPA"}, {Fading::eva, "EVA"}, {Fading::etu, "ETU"}}) {
    std::map<int, double> reference;
    double total = 0;
    for (const Row& row : reference_table("lte/tables/delay_profiles.csv")) {
      if (row.at("model") == name) total += reference[row.whole("delay_ns")] = to_linear(row.real("power_db"));
    }
    std::map<int, double> profile = delay_profile(fading);
    EXPECT_EQ(profile.size(), reference.size()) << name;
    for (const auto& [delay_ns, power] : reference) EXPECT_NEAR(profile[delay_ns] * total / power, 1, 1e-5) << name;
  }
}

/// Users of one cell, each of whom fades on its own. Captures give their coefficients.
class Ensemble {
 public:
  static constexpr int users = 600;
  static constexpr int prbs = 6;

  struct Settings {
    Fading fading = Fading::epa;
    Correlation correlation = Correlation::low;
    Direction direction = Direction::downlink;
    int cell_antennas = 1;
    int user_antennas = 1;
    double speed_kmh = 3;
  };

  Ensemble(const Settings& settings, const EngineOptions& engine)
      : downlink_{settings.direction == Direction::downlink},
        phy_{scenario_of(settings), {.engine = engine, .window = 1, .max_captures = users}} {}

  void advance_to(Tti tti) {
    PhyRequest request{tti};
    DirectionRequest& wanted = downlink_ ? request.downlink : request.uplink;
    for (int user = 0; user < users; ++user) {
      wanted.grants.push_back({.user = user, .prbs = PrbSet::run(0, downlink_ ? prbs : 1)});
      wanted.capture.push_back(user);
    }
    PhyResult result = exchange(phy_, request);
    captures_ = std::move(downlink_ ? result.downlink.captures : result.uplink.captures);
  }

  /// Each user's, over the RMS value that its coupling loss predicts.
  [[nodiscard]] Coefficients at(int tx, int rx, int prb = 0) const {
    Coefficients values;
    for (const Capture& capture : captures_) {
      const double mean_db =
          174 - to_db(180e3) - noise_figure_db - phy_.network().users[capture.grant].coupling_loss_db;
      values.push_back(std::complex<double>{capture.prbs[prb].channel[rx * capture.tx_antennas + tx]} /
                       std::pow(10, mean_db / 20));
    }
    return values;
  }

 private:
  static constexpr double noise_figure_db = 7;

  static Scenario scenario_of(const Settings& settings) {
    Scenario scenario = flat_link();
    scenario.carrier.bandwidth_mhz = 1.4;
    scenario.channel.fading = settings.fading;
    scenario.channel.correlation = settings.correlation;
    scenario.cells.ports = scenario.cells.rx_antennas = settings.cell_antennas;
    scenario.cells.noise_figure_db = scenario.users.noise_figure_db = noise_figure_db;
    scenario.users.antennas = settings.user_antennas;
    scenario.users.tx_antennas = settings.user_antennas;
    scenario.users.speed_kmh = settings.speed_kmh;
    scenario.users.count = users;
    scenario.downlink.enabled = settings.direction == Direction::downlink;
    scenario.uplink.enabled = !scenario.downlink.enabled;
    scenario.uplink.control_prbs = 0;
    return scenario;
  }

  bool downlink_;
  Phy phy_;
  std::vector<Capture> captures_;
};

/// For Gaussian coefficients the estimate's standard error is (1 - |rho|^2) / sqrt(2 n) along rho, and
/// sqrt((1 - |rho|^2) / 2 n) across it. The standard rounds and regularises its matrices by up to 2e-4.
void expect_coherence(const Coefficients& a, const Coefficients& b, std::complex<double> expected) {
  const auto product = [](const Coefficients& x, const Coefficients& y) {
    std::complex<double> sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * std::conj(y[i]);
    return sum;
  };
  const std::complex<double> found =
      product(a, b) / std::sqrt(product(a, a).real() * product(b, b).real()) * std::polar(1.0, -std::arg(expected));
  const double rest = 1 - std::norm(expected);
  EXPECT_NEAR(found.real(), std::abs(expected), 4.5 * rest / std::sqrt(2 * Ensemble::users) + 2e-4);
  EXPECT_NEAR(found.imag(), 0, 4.5 * std::sqrt(rest / (2 * Ensemble::users)) + 2e-4);
}

TEST_P(EachBackend, DelayLinesFadeAsRayleighWithTheClassicalDopplerSpectrum) {
  for (const Direction direction : directions) {
    Ensemble ensemble{{.fading = Fading::eva, .direction = direction, .speed_kmh = 70 * 0.15 * 3.6},
                      engine()};  // EVA70
    ensemble.advance_to(0);
    const Coefficients first = ensemble.at(0, 0);
    for (const double level : {0.1, 1.0, 3.0}) {
      const double expected = 1 - std::exp(-level);
      const auto below = std::ranges::count_if(first, [&](std::complex<double> h) { return std::norm(h) < level; });
      EXPECT_NEAR(static_cast<double>(below) / Ensemble::users, expected,
                  4 * std::sqrt(expected * (1 - expected) / Ensemble::users));
    }
    for (const int lag_ms : {1, 2, 4, 9, 16}) {
      SCOPED_TRACE(lag_ms);
      ensemble.advance_to(lag_ms);
      expect_coherence(ensemble.at(0, 0), first, std::cyl_bessel_j(0, two_pi * 70 * lag_ms * 1e-3));
    }
  }
}

TEST_P(EachBackend, DelayLinesDecorrelateInFrequencyAsTheirProfilesTransform) {
  for (const Fading fading : {Fading::epa, Fading::eva, Fading::etu}) {
    Ensemble ensemble{{.fading = fading}, engine()};
    ensemble.advance_to(0);
    for (int prb = 1; prb < Ensemble::prbs; ++prb) {
      SCOPED_TRACE(prb);
      std::complex<double> transform = 0;
      for (const auto& [delay_ns, power] : delay_profile(fading))
        transform += std::polar(power, -two_pi * 180e3 * prb * 1e-9 * delay_ns);
      expect_coherence(ensemble.at(0, 0, prb), ensemble.at(0, 0), transform);
    }
  }
}

TEST_P(EachBackend, DownlinkAntennasCorrelateAsTheKroneckerProductOfEachLevel) {
  using enum Correlation;
  for (const auto& [level, alpha, beta] :
       {std::tuple{low, 0.0, 0.0}, {medium, 0.3, 0.9}, {medium_a, 0.3, 0.3874}, {high, 0.9, 0.9}}) {
    for (const int antennas : {2, 4}) {
      Ensemble ensemble{{.correlation = level, .cell_antennas = antennas, .user_antennas = antennas}, engine()};
      ensemble.advance_to(0);
      const auto side = [&](double outermost, int apart) {
        return std::pow(outermost, std::pow(apart / (antennas - 1.0), 2));
      };
      // From the last antennas, as the printed matrices below are from the first.
      const int last = antennas - 1;
      for (int tx = 0; tx < antennas; ++tx) {
        for (int rx = 0; rx < antennas; ++rx) {
          SCOPED_TRACE(::testing::Message{} << alpha << " and " << beta << ", " << tx << " to " << rx);
          expect_coherence(ensemble.at(tx, rx), ensemble.at(last, last),
                           side(alpha, last - tx) * side(beta, last - rx));
        }
      }
    }
  }
}

TEST_P(EachBackend, AntennasCorrelateAsInTheStandardsPrintedMatrices) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  std::unique_ptr<Ensemble> ensemble;
  for (const Row& row : reference_table("lte/vectors/mimo_correlation_row0.csv")) {
    SCOPED_TRACE(::testing::PrintToString(row));
    const bool downlink = row.at("link") == "dl";
    const int receivers = row.whole("n_rx");
    const int column = row.whole("column");
    if (column == 0) {
      ensemble = std::make_unique<Ensemble>(
          Ensemble::Settings{.correlation = row.at("level") == "high" ? Correlation::high : Correlation::medium,
                             .direction = downlink ? Direction::downlink : Direction::uplink,
                             .cell_antennas = downlink ? row.whole("n_tx") : receivers,
                             .user_antennas = downlink ? receivers : row.whole("n_tx")},
          engine());
      ensemble->advance_to(0);
    }
    expect_coherence(ensemble->at(column / receivers, column % receivers), ensemble->at(0, 0), row.real("value"));
  }
}

}  // namespace
}  // namespace ltemimo::testing
