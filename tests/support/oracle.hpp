#pragma once

// Textbook forms in double precision, which share no arithmetic with the product.

#include <Eigen/Core>
#include <ltemimo/ltemimo.hpp>

namespace ltemimo::testing {

using Mat = Eigen::MatrixXcd;

inline double db(double linear) { return 10 * std::log10(linear); }

[[nodiscard]] Mat channel_of(const Capture& capture, const PrbCapture& prb);
[[nodiscard]] Mat covariance_of(const Capture& capture, const PrbCapture& prb);

/// The entries come from the product's table, which a test holds to the standard.
[[nodiscard]] Mat precoder(int ports, int rank, int pmi, Direction direction = Direction::downlink);

/// A^-1 B
[[nodiscard]] Mat solve(const Mat& a, const Mat& b);

/// Builds the receiver's weights for y = H x + n, and measures each layer's SINR behind them.
[[nodiscard]] std::vector<double> textbook_sinrs(Receiver receiver, const Mat& h, const Mat& noise);

/// The relative error that an SINR may have. Single precision rounds a covariance by 2^-24 of its size, which counts
/// against a noise of 1.
[[nodiscard]] double sinr_tolerance(const Capture& capture);

/// TR 38.901 equation 7.5-22, element by element and ray by ray, from the angles and phases that the product drew.
class RaySum {
 public:
  RaySum(const Scenario& scenario, int cell, int user);
  ~RaySum();

  /// rx x tx, for 1 mW and a noise of 1, as in `PrbCapture`.
  [[nodiscard]] Mat channel(Direction direction, Tti tti, int prb) const;

 private:
  struct Ray;
  int prbs_ = 0;
  std::vector<Ray> rays_;
};

}  // namespace ltemimo::testing
