#pragma once

// Textbook forms in double precision, which share no arithmetic with the product.

#include <Eigen/Core>
#include <ltemimo/ltemimo.hpp>

namespace ltemimo::testing {

using Mat = Eigen::MatrixXcd;

[[nodiscard]] Mat channel_of(const Capture& capture, const PrbCapture& prb);
[[nodiscard]] Mat covariance_of(const Capture& capture, const PrbCapture& prb);

/// The entries come from the product's table, which a test holds to the standard.
[[nodiscard]] Mat precoder(int ports, int rank, int pmi);

/// Builds the receiver's weights for y = H x + n, and measures each layer's SINR behind them.
[[nodiscard]] std::vector<double> textbook_sinrs(Receiver receiver, const Mat& h, const Mat& noise);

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
