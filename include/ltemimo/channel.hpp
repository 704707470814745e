#pragma once

// Channels in and out. docs/own-channel.md describes them.

#include <array>
#include <complex>
#include <functional>
#include <ltemimo/device_array.hpp>
#include <ltemimo/radio.hpp>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// The two ends of a link. Places are in the scenario's plane, and heights over the ground.
struct LinkEnds {
  int drop = 0;
  int cell = 0;         ///< For paths, the first of those at that place and on that band. All of them get the answer.
  int site = 0;         ///< As in `Cell`.
  double site_x_m = 0;  ///< On a wrapped grid, of the site's image that is nearest to the user. Like the next.
  double site_y_m = 0;
  double site_height_m = 0;
  double x_m = 0;  ///< Of the user, like the next two.
  double y_m = 0;
  double height_m = 0;
  double frequency_ghz = 0;  ///< Of the downlink.
};

/// One way from a site to a user, between isotropic antennas. Azimuths go anticlockwise from the x axis, and zeniths
/// down from the vertical. Each direction points away from its end, as in TR 38.901 §7.5.
struct ChannelPath {
  double delay_ns = 0;
  double aod_deg = 0;  ///< At the site, like the next.
  double zod_deg = 90;
  double aoa_deg = 0;  ///< At the user, like the next.
  double zoa_deg = 90;
  /// The field that arrives over the field that is sent, at the centre of the carrier, with every loss on its way.
  /// [2 x the user's polarisation + the site's], where 0 is theta and 1 is phi.
  std::array<std::complex<double>, 4> gain{};
};

/// Takes the place of the scenario's propagation. Set one of the two. It is called on any thread, by several at once,
/// and must give the same answer whenever it is asked about the same ends. What it throws passes through.
struct OwnChannel {
  /// The mean gain from a cell to a user, with the feeder and both antennas: minus the coupling loss. The scenario's
  /// fading is added.
  std::function<double(const LinkEnds&)> gain_db{};
  /// The paths from a site. The library adds the feeder, the antennas and the user's motion. With none, the site is not
  /// heard.
  std::function<std::vector<ChannelPath>(const LinkEnds&)> paths{};

  explicit operator bool() const { return gain_db || paths; }
};

/// Between any user and any cell.
struct Link {
  Direction direction = Direction::downlink;
  int user = 0;
  int cell = 0;
  int secondary_carrier = 0;  ///< 0 is the cell's own carrier, and n is `Scenario::secondary_carrier[n - 1]`.
};

/// The instant and the size of some links' matrices.
struct ChannelShape {
  Tti tti = 0;
  int links = 0;
  int prbs = 0;
  int receive_antennas = 0;
  int transmit_antennas = 0;

  [[nodiscard]] std::size_t size() const {
    return std::size_t{1} * links * prbs * receive_antennas * transmit_antennas;
  }
};

/// Links' matrices at one instant, at the centre of each PRB. An entry is the field at a receive antenna over that at a
/// transmit port, with path loss and the antennas' gains. Antennas and PRBs that a link lacks have zeros.
struct ChannelMatrices : ChannelShape {
  std::vector<std::complex<float>> values;  ///< [link][PRB][receive][transmit]

  [[nodiscard]] std::complex<float> at(int link, int prb, int receive, int transmit) const {
    return values[((std::size_t{1} * link * prbs + prb) * receive_antennas + receive) * transmit_antennas + transmit];
  }
};

/// The same where the back end computes.
struct DeviceChannelMatrices : ChannelShape {
  DeviceArray<std::complex<float>> values;
};

}  // namespace ltemimo
#pragma GCC visibility pop
