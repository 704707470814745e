#pragma once

// What a link's channel and its estimator take from the second-order statistics.

#include <ltemimo/link.hpp>
#include <vector>

#include "link/air_view.hpp"

namespace ltemimo::chain {

/// Row by row, for the pair tx x `rx_antennas` + rx. TS 36.101 B.2.3 and TS 36.104 B.5.
[[nodiscard]] std::vector<double> antenna_correlation(Direction direction, Correlation level, int tx_antennas,
                                                      int rx_antennas);

/// For `AirView::mixing`.
[[nodiscard]] std::vector<Complex<float>> mixing_matrix(const LinkCase& link_case);

/// What the estimator is told of the channel: that its power lies evenly between two delays, and its Doppler shift.
struct Spread {
  double first_delay_s;
  double last_delay_s;
  double doppler_hz;
  double self_noise;  ///< The share of the signal that leaks between symbols and subcarriers.
};

struct WienerFilters {
  std::vector<Complex<float>> smoothing;  ///< For `AirPoint`.
  double error;                           ///< The estimate's mean square, for a channel of power 1.
};

/// For pilots at this SNR. It also fills `point.in_time`.
[[nodiscard]] WienerFilters wiener_filters(const AirView& air, const Spread& spread, double pilot_snr_linear,
                                           AirPoint& point);

}  // namespace ltemimo::chain
