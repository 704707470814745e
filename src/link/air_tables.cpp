#include "link/air_tables.hpp"

#include <algorithm>
#include <map>

#include "core/units.hpp"
#include "fading/delay_profiles.hpp"
#include "link/channel_statistics.hpp"

namespace ltemimo::chain {
namespace {

/// A sinc under Kaiser's window, which is flat to 0.03 dB over the subcarriers in use.
double interpolation_weight(double samples_away) {
  constexpr double beta = 5;
  const double reach = 2 * samples_away / path_taps;
  const double x = std::numbers::pi * samples_away;
  const double window =
      std::cyl_bessel_i(0, beta * std::sqrt(std::max(1 - reach * reach, 0.0))) / std::cyl_bessel_i(0, beta);
  return x == 0 ? 1 : window * std::sin(x) / x;
}

double doppler_of(const LinkCase& link_case) {
  return link_case.channel.model == LinkChannel::awgn ? 0 : link_case.channel.doppler_hz.value_or(5);
}

Spread place_channel(const LinkCase& link_case, AirView& air, Device& device) {
  constexpr Tap direct[]{{0, 0}};
  constexpr Fading lines[]{Fading::identity, Fading::epa, Fading::eva, Fading::etu};
  air.fades = link_case.channel.model != LinkChannel::awgn;
  const std::span<const Tap> profile =
      air.fades ? delay_profile(lines[static_cast<int>(link_case.channel.model)]) : direct;
  air.paths = static_cast<int>(profile.size());
  air.doppler_turns_per_ms = static_cast<float>(doppler_of(link_case) / 1000);
  air.mixing = device.place(mixing_matrix(link_case));

  const double sample_hz = air.ofdm.fft * subcarrier_hz;
  double total = 0;
  for (const Tap& path : profile) total += to_linear(path.power_db);
  // The receiver's window starts a little before the first path, whose interpolation reaches back, if the prefix has
  // room.
  const int prefix = air.ofdm.prefix(1);
  const int lead =
      std::clamp(prefix - 1 - static_cast<int>(1e-9 * profile.back().delay_ns * sample_hz), 1, path_taps / 2 - 1);
  double overlap = 0;
  std::map<int, FilterTap> taps;
  std::vector<Complex<float>> response(air.width * air.paths);
  for (int path = 0; path < air.paths; ++path) {
    const double delay = lead + 1e-9 * profile[path].delay_ns * sample_hz;
    for (int n = static_cast<int>(delay) + 1 - path_taps / 2; n <= static_cast<int>(delay) + path_taps / 2; ++n) {
      const double weight = std::sqrt(to_linear(profile[path].power_db) / total) * interpolation_weight(n - delay);
      if (std::abs(weight) < 1e-9) continue;
      overlap += weight * weight * std::max({-n, n - prefix, 0}) / air.ofdm.fft;
      taps[n].delay = n;
      taps[n].weight[path] = static_cast<float>(weight);
      for (int k = 0; k < air.width; ++k) {
        const double turns = -air.ofdm.frequency(air.first_subcarrier + k) * n / air.ofdm.fft;
        add_product(response[k * air.paths + path], {taps[n].weight[path], 0},
                    phasor(static_cast<float>(turns - std::round(turns))));
      }
    }
  }
  std::vector<FilterTap> filter;
  filter.reserve(taps.size());
  for (const auto& entry : taps) filter.push_back(entry.second);
  air.taps = static_cast<int>(filter.size());
  air.filter = device.place(filter);
  air.path_response = device.place(response);
  const double lead_s = lead / sample_hz;
  const double doppler_hz = doppler_of(link_case);
  // A sample outside the prefix is both lost and another symbol's. Doppler leaks (pi f T)^2 / 6: Li and Cimini, 2001.
  const double self_noise = 2 * overlap + std::pow(std::numbers::pi * doppler_hz / subcarrier_hz, 2) / 6;
  return {lead_s, lead_s + 1e-9 * profile.back().delay_ns, doppler_hz, self_noise};
}

void place_pilots(const LinkFormat& format, double pilot_power, AirView& air, Device& device) {
  const bool uplink = format.uplink();
  air.pilot_spacing = uplink ? 1 : crs_spacing;
  air.pilot_count = air.width / air.pilot_spacing;
  std::vector<Complex<float>> values(subframes_per_frame * air.ports * max_pilot_symbols * air.pilot_count);
  air.pilot_values = values.data();
  for (int port = 0; port < air.ports; ++port) {
    PortPilots& pilots = air.pilots[port];
    for (const auto [symbol, offset] :
         uplink ? std::vector<ResourceElement>{{dmrs_symbols[0], 0}, {dmrs_symbols[1], 0}} : crs_starts(port)) {
      const int row = pilots.symbols++;
      pilots.symbol[row] = symbol;
      pilots.offset[row] = offset;
      for (int subframe = 0; subframe < subframes_per_frame; ++subframe) {
        auto at = air.pilots_of(subframe, port, row) - values.data();
        for (const std::complex<float> value : uplink ? dmrs_sequence(format.prbs().size(), 2 * subframe + row, port)
                                                      : crs_sequence(format.carrier().prbs, subframe, symbol))
          values[at++] = Complex<float>{value.real(), value.imag()} * static_cast<float>(std::sqrt(pilot_power));
      }
    }
  }
  air.pilot_values = device.place(values);
}

DataMap place_map(const std::vector<ResourceElement>& places, Device& device) {
  DataMap map{};
  for (int symbol = 0; symbol <= symbols_per_subframe; ++symbol)
    map.first[symbol] =
        static_cast<int>(std::ranges::lower_bound(places, symbol, {}, &ResourceElement::symbol) - places.begin());
  std::vector<std::int16_t> subcarriers(places.size());
  std::ranges::transform(places, subcarriers.begin(), &ResourceElement::subcarrier);
  map.subcarrier = device.place(subcarriers);
  return map;
}

}  // namespace

AirView place_air(const LinkFormat& format, std::span<const double> snr_db, Device& device) {
  const LinkCase& link_case = format.link_case();
  const LinkSignal& signal = link_case.signal;
  const bool uplink = format.uplink();
  AirView air{};
  air.seed = {link_case.seed};
  air.ofdm = Ofdm::of(signal.direction, format.carrier());
  air.ports = signal.tx_antennas;
  air.antennas = link_case.receiver.antennas;
  air.precoder = {device.place(std::vector(precoder_columns().begin(), precoder_columns().end())), format.precoders(),
                  signal.layers};
  air.pmi_prbs = format.closed_loop() ? link_case.receiver.pmi_prbs.value_or(format.carrier().prbs) : 0;
  air.first_subcarrier = uplink ? format.prbs().first() * subcarriers_per_prb : 0;
  air.width = uplink ? format.prbs().size() * subcarriers_per_prb : air.ofdm.subcarriers;
  for (int kind = 0; kind < 3; ++kind) air.maps[kind] = place_map(format.places(std::array{0, 5, 1}[kind]), device);

  // The data has a power of 1 over all ports, and the uplink's pilots share it as the data does.
  const int sending_ports = air.precoder.diversity() ? 2 : air.ports;
  const double rho_a_db = signal.rho_a_db.value_or(-to_db(sending_ports));
  const double pilot_power = (uplink ? 1 : to_linear(-rho_a_db)) / sending_ports;
  place_pilots(format, pilot_power, air, device);
  std::ranges::fill(air.data_gain, 1);
  for (int port = 0; port < air.ports; ++port) {
    for (const int symbol : std::span{air.pilots[port].symbol}.first(air.pilots[port].symbols))
      air.data_gain[symbol] = static_cast<float>(std::sqrt(to_linear(signal.rho_b_db.value_or(rho_a_db) - rho_a_db)));
  }

  const Spread spread = place_channel(link_case, air, device);
  const bool estimates = link_case.receiver.estimation == ChannelEstimation::real;
  air.smoothed_pilots = estimates ? std::min(air.pilot_count, uplink ? 36 : 16) : 0;
  std::vector<AirPoint> points;
  for (const double db : snr_db) {
    AirPoint& point = points.emplace_back();
    // All that the receiver expects beside a signal of power 1.
    double impairment = to_linear(-db) + spread.self_noise;
    if (estimates) {
      const WienerFilters filters = wiener_filters(air, spread, pilot_power / impairment, point);
      point.smoothing = device.place(filters.smoothing);
      impairment += filters.error;
    }
    point.gain = static_cast<float>(std::sqrt(1 / impairment));
    point.noise_gain = static_cast<float>(std::sqrt(to_linear(-db) / impairment));
  }
  air.points = device.place(points);
  return air;
}

AirView carve_air(AirView tables, int subframes, const CodingView& coding, Carvers& buffers) {
  AirView& air = tables;
  air.capacity = subframes;
  air.modem.coded = coding.coded;
  air.modem.llrs = coding.llrs;
  air.header = buffers.input.take<AirHeader>(1);
  air.subframes = buffers.input.take<Subframe>(subframes);
  air.reports = buffers.output.take<SubbandPmis>(subframes);
  Carver& work = buffers.workspace;
  const int spread_rows = air.ofdm.uplink ? air.precoder.rank * uplink_data_symbols : 0;
  air.spread = work.take<Complex<float>>(subframes, spread_rows * air.width);
  air.spread_sinr = work.take<float>(subframes, spread_rows);
  air.sent = work.take<Complex<float>>(subframes, air.ports * symbols_per_subframe * air.ofdm.fft);
  air.waveform = work.take<float>(subframes * air.ports * 2 * (quiet_samples + air.ofdm.samples()) + quiet_samples);
  air.gains = work.take<Complex<float>>(subframes, air.pairs() * air.paths * gain_times);
  air.received = work.take<Complex<float>>(subframes, air.antennas * symbols_per_subframe * air.ofdm.fft);
  air.estimate = work.take<Complex<float>>(subframes, air.pairs() * symbols_per_subframe * air.width);
  return air;
}

}  // namespace ltemimo::chain
