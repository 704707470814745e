#pragma once

// EPA, EVA and ETU of TS 36.101 B.2 and TS 36.104 B.5, as rays, so that the fading stage serves them too.
//
// Rays arrive evenly from all round, which gives the classical Doppler spectrum. Between antennas k places apart, of n
// in a row, the standard wants the correlation x^((k / (n - 1))^2). A ray whose phase advances by a normal angle of
// variance s^2 from one antenna to the next gives exp(-k^2 s^2 / 2), which is that for s^2 = -2 ln x / (n - 1)^2. The
// two ends draw their angles apart, so their correlations multiply, as in the standard's Kronecker product.

#include "fading/multipath.hpp"

namespace ltemimo {

/// Rays of unit total power, for a `fading` that is a delay line.
void draw_delay_line(Fading fading, RandomStream random, Multipath& rays);

/// Gives a path that `couple_at_user` has filled the correlation of the user's antennas.
void correlate_at_user(Correlation level, Direction direction, int antennas, RandomStream random, PathRays& path);

/// One cell's end, with no antenna gain. Cells that draw from different streams fade independently.
void correlate_at_cell(const Multipath& rays, Correlation level, Direction direction, int antennas, RandomStream random,
                       LinkRays& link);

}  // namespace ltemimo
