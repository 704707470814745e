#include "link/channel_statistics.hpp"

#include <Eigen/Cholesky>

#include "fading/delay_profiles.hpp"

namespace ltemimo::chain {
namespace {

using Square = Eigen::MatrixXcd;
using Column = Eigen::VectorXcd;
constexpr double pi = std::numbers::pi;

Complex<float> narrowed(std::complex<double> z) { return {static_cast<float>(z.real()), static_cast<float>(z.imag())}; }

template <class Entry>
Square square_of(int size, const Entry& entry) {
  Square matrix{size, size};
  for (int i = 0; i < size * size; ++i) matrix(i / size, i % size) = entry(i / size, i % size);
  return matrix;
}

/// The standard's a, which keeps its rounded matrices positive definite.
double regularisation(Direction direction, Correlation level, int tx, int rx) {
  if (level != Correlation::medium && level != Correlation::high) return 0;
  if (tx == 4 && rx == 4) return 0.00012;
  const bool downlink = direction == Direction::downlink;
  const bool listed = level == Correlation::high ? tx == (downlink ? 4 : 2) : downlink && tx == 2;
  return listed && tx * rx == 8 ? 0.0001 : 0;
}

}  // namespace

std::vector<double> antenna_correlation(Direction direction, Correlation level, int tx_antennas, int rx_antennas) {
  const double at_cell = cell_correlation[direction][static_cast<int>(level)];
  const double at_user = user_correlation[direction][static_cast<int>(level)];
  const auto between = [](double outermost, int apart, int antennas) {
    return apart == 0 ? 1 : std::pow(outermost, std::pow(1.0 * apart / (antennas - 1), 2));
  };
  const bool downlink = direction == Direction::downlink;
  const double a = regularisation(direction, level, tx_antennas, rx_antennas);
  const int pairs = tx_antennas * rx_antennas;
  std::vector<double> matrix;
  for (int row = 0; row < pairs; ++row) {
    for (int col = 0; col < pairs; ++col) {
      const double product = between(downlink ? at_cell : at_user, row / rx_antennas - col / rx_antennas, tx_antennas) *
                             between(downlink ? at_user : at_cell, row % rx_antennas - col % rx_antennas, rx_antennas);
      matrix.push_back(row == col ? 1 : product / (1 + a));
    }
  }
  return matrix;
}

std::vector<Complex<float>> mixing_matrix(const LinkCase& link_case) {
  const int tx = link_case.signal.tx_antennas;
  const int rx = link_case.receiver.antennas;
  const int pairs = tx * rx;
  std::vector<Complex<float>> mixing(pairs * pairs);
  if (link_case.channel.model == LinkChannel::awgn) {
    // A corner of the DFT's matrix: each path has unit gain, and the layers are orthogonal.
    for (int pair = 0; pair < pairs; ++pair) {
      const int step = pair / rx * (pair % rx);
      mixing[pair * pairs] = narrowed(std::polar(1.0, 2 * pi * step / std::max(tx, rx)));
    }
    return mixing;
  }
  const auto r =
      antenna_correlation(link_case.signal.direction, link_case.channel.correlation.value_or(Correlation::low), tx, rx);
  // Eight close antennas are singular to rounding.
  const Square lower =
      square_of(pairs, [&](int row, int col) { return r[row * pairs + col] + (row == col ? 1e-9 : 0); })
          .llt()
          .matrixL();
  for (int i = 0; i < pairs * pairs; ++i) mixing[i] = narrowed(lower(i / pairs, i % pairs));
  return mixing;
}

WienerFilters wiener_filters(const AirView& air, const Spread& spread, double pilot_snr_linear, AirPoint& point) {
  // E[H(f + d) H*(f)] for d in subcarriers.
  const auto in_frequency = [&](double apart) {
    const double x = pi * apart * subcarrier_hz * (spread.last_delay_s - spread.first_delay_s);
    return std::polar(1.0, -pi * apart * subcarrier_hz * (spread.last_delay_s + spread.first_delay_s)) *
           (x == 0 ? 1 : std::sin(x) / x);
  };
  const double noise = std::max(1 / pilot_snr_linear, 1e-6);
  const int count = air.smoothed_pilots;
  const int offsets = air.ofdm.uplink ? 1 : 2;
  std::vector<Complex<float>> smoothing;
  double noise_left = 0;
  for (int offset = 0; offset < 3 * offsets; offset += 3) {
    Eigen::LLT<Square> pilots;
    for (int k = 0; k < air.width; ++k) {
      const int first = air.first_smoothed(k);
      const auto frequency = [&](int i) {
        return air.ofdm.frequency(air.first_subcarrier + offset + (first + i) * air.pilot_spacing);
      };
      if (k == 0 || first != air.first_smoothed(k - 1)) {
        pilots.compute(square_of(count, [&](int row, int col) {
          // A second uplink layer shares the elements, with every other pilot negated.
          const double layers = air.ofdm.uplink && air.ports == 2 ? ((row - col) % 2 == 0 ? 2 : 0) : 1;
          return in_frequency(frequency(row) - frequency(col)) * layers + (row == col ? noise : 0);
        }));
      }
      Column wanted{count};
      for (int i = 0; i < count; ++i)
        wanted(i) = in_frequency(frequency(i) - air.ofdm.frequency(air.first_subcarrier + k));
      const Column weights = pilots.solve(wanted);
      for (const std::complex<double>& weight : weights) smoothing.push_back(narrowed(std::conj(weight)));
      // The filter passes the channel times w^H r, and what it leaves of the noise is relative to that.
      noise_left += noise * weights.squaredNorm() / std::norm(weights.dot(wanted)) / (offsets * air.width);
    }
  }

  const auto in_time = [&](int apart) {
    return std::cyl_bessel_j(0, 2 * pi * spread.doppler_hz * 1e-3 * std::abs(apart) / symbols_per_subframe);
  };
  double error = 0;
  for (int port = 0; port < air.ports; port += 2) {
    const PortPilots& at = air.pilots[port];
    const Eigen::LLT<Square> pilots{square_of(at.symbols, [&](int row, int col) {
      return in_time(at.symbol[row] - at.symbol[col]) + (row == col ? noise_left : 0);
    })};
    for (int symbol = 0; symbol < symbols_per_subframe; ++symbol) {
      Column wanted{at.symbols};
      for (int i = 0; i < at.symbols; ++i) wanted(i) = in_time(at.symbol[i] - symbol);
      const Column weights = pilots.solve(wanted);
      for (int i = 0; i < at.symbols; ++i) point.in_time[port / 2][symbol][i] = static_cast<float>(weights(i).real());
      error += (1 - weights.dot(wanted).real()) / (symbols_per_subframe * divide_up(air.ports, 2));
    }
  }
  return {smoothing, error};
}

}  // namespace ltemimo::chain
