#pragma once

// Every key of a link case that holds one value, once. scenario/fields.hpp says what `visit` is.

#include <ltemimo/link.hpp>

#include "scenario/fields.hpp"

namespace ltemimo::chain {

inline constexpr int max_sweep_points = 200;
inline constexpr int max_pmi_delay_ms = 100;
inline constexpr int most_transmissions = 28;

inline constexpr std::string_view direction_names[]{"downlink", "uplink"};
inline constexpr std::string_view link_channel_names[]{"awgn", "epa", "eva", "etu"};
inline constexpr std::string_view estimation_names[]{"real", "ideal"};

inline constexpr Rule snr_rule{-50, 80};
inline constexpr Rule redundancy_version_rule{0, 3};

template <class MaybeConstCase, class Visit>
void visit_case(MaybeConstCase& c, const Visit& visit) {
  constexpr Rule block_bits{1, max_transport_block_bits};
  constexpr Rule subframes{1, 1e9};
  visit("name", c.name, rules::none);
  visit("seed", c.seed, Rule{0, 0x1p63});
  visit("required_throughput_pct", c.required_throughput_pct, Rule{0, 100});
  visit("signal.direction", c.signal.direction, Names{direction_names});
  visit("signal.bandwidth_mhz", c.signal.bandwidth_mhz, Rule{.choices = rules::bandwidths_mhz});
  visit("signal.prbs", c.signal.prbs, Rule{1, 100});
  visit("signal.first_prb", c.signal.first_prb, Rule{0, 99});
  visit("signal.tx_antennas", c.signal.tx_antennas, Rule{.choices = rules::list<1, 2, 4>});
  visit("signal.layers", c.signal.layers, Rule{1, 4});
  visit("signal.mcs", c.signal.mcs, Rule{0, 28});
  visit("signal.use_256qam", c.signal.use_256qam, rules::none);
  visit("signal.bits_per_symbol", c.signal.bits_per_symbol, Rule{.choices = rules::list<2, 4, 6, 8>});
  visit("signal.transport_block_bits", c.signal.transport_block_bits, block_bits);
  visit("signal.transmission_mode", c.signal.transmission_mode, Rule{1, 4});
  visit("signal.control_symbols", c.signal.control_symbols, Rule{1, 4});
  visit("signal.use_subframe_0", c.signal.use_subframe_0, rules::none);
  visit("signal.use_subframe_5", c.signal.use_subframe_5, rules::none);
  visit("signal.transport_block_bits_subframe_0", c.signal.transport_block_bits_subframe_0, block_bits);
  visit("signal.rho_a_db", c.signal.rho_a_db, Rule{-20, 20});
  visit("signal.rho_b_db", c.signal.rho_b_db, Rule{-20, 20});
  visit("channel.model", c.channel.model, Names{link_channel_names});
  visit("channel.doppler_hz", c.channel.doppler_hz, Rule{0, 1500});
  visit("channel.correlation", c.channel.correlation, Names{correlation_names});
  visit("receiver.antennas", c.receiver.antennas, rules::antennas);
  visit("receiver.estimation", c.receiver.estimation, Names{estimation_names});
  visit("receiver.iterations", c.receiver.decoder.iterations, Rule{1, 100});
  visit("receiver.stop_early", c.receiver.decoder.stop_early, rules::none);
  visit("receiver.category", c.receiver.category, Rule{1, 12});
  visit("receiver.pmi_prbs", c.receiver.pmi_prbs, Rule{1, 100});
  visit("receiver.pmi_delay_ms", c.receiver.pmi_delay_ms, Rule{1, max_pmi_delay_ms});
  visit("harq.max_transmissions", c.harq.max_transmissions, Rule{1, most_transmissions});
  visit("harq.round_trip_ms", c.harq.round_trip_ms, Rule{1, 100});
  visit("sweep.min_subframes", c.sweep.min_subframes, subframes);
  visit("sweep.max_subframes", c.sweep.max_subframes, subframes);
  visit("sweep.block_errors", c.sweep.block_errors, subframes);
  visit("sweep.bler_width", c.sweep.bler_width, Rule{1e-9, 1});
}

}  // namespace ltemimo::chain
