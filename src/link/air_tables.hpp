#pragma once

#include "link/air_view.hpp"
#include "link/device.hpp"
#include "link/link_format.hpp"

namespace ltemimo::chain {

/// A view that has only a link's settings and tables, with a point for each SNR.
[[nodiscard]] AirView place_air(const LinkFormat& format, std::span<const double> snr_db, Device& device);

/// `tables` with the buffers of a batch of subframes, whose bits are those of `coding`.
[[nodiscard]] AirView carve_air(AirView tables, int subframes, const CodingView& coding, Carvers& buffers);

}  // namespace ltemimo::chain
