#include "phy/job.hpp"

#include "core/units.hpp"
#include "fading/channel_view.hpp"
#include "fading/distant_links.hpp"
#include "lte/transport_block.hpp"

namespace ltemimo {

Transmission make_transmission(Direction direction, const BlockRules& rules, const Grant& grant, float prb_power_mw) {
  const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
  // A handset's antennas cannot take over each other's power.
  const int sharing = direction == Direction::downlink ? sent_layers(grant) : grant.rank;
  Transmission sent{
      .prbs = grant.prbs,
      .precoder_mw = prb_power_mw * static_cast<float>(grant.rank) / static_cast<float>(sharing),
      .capture = 0,
      .first_prb = byte(grant.prbs.first()),
      .last_prb = byte(grant.prbs.last()),
      .prb_count = byte(grant.prbs.size()),
      .rank = byte(grant.rank),
      .layer_mask = byte(((1 << sent_layers(grant)) - 1) << (grant.sends(0) ? 0 : codeword_layers(grant.rank, 0))),
      .modulation = {},
      .measures = false,
      .pmi = grant.pmi};
  for (int codeword = 0; codeword < codeword_count(grant.rank); ++codeword) {
    if (!grant.sends(codeword)) continue;
    sent.modulation[codeword] = byte(modulation_index(rules.mcs[grant.mcs[codeword]].bits_per_symbol));
  }
  return sent;
}

Measurement make_measurement(Direction direction, DropSeed seed, int tti, UeId user, float prb_mw, Decibel error) {
  if (error.db == 0) return {user, prb_mw, 1};
  const Purpose purpose =
      direction == Direction::downlink ? Purpose::downlink_measurement : Purpose::uplink_measurement;
  return {user, prb_mw, static_cast<float>(to_linear(error.db * RandomStream{seed, purpose, user, tti}.normal()))};
}

JobInput JobShape::carve_input(Carver& buffer) const {
  return {buffer.take<JobHeader>(1), buffer.take<Transmission>(size_.users),
          buffer.take<Measurement>(capacity_.measured)};
}

JobOutput JobShape::carve_output(Carver& buffer) const {
  const bool downlink = direction_ == Direction::downlink;
  const int reports = downlink || size_.tx_antennas(direction_) > 1 ? capacity_.measured : 0;
  const int soundings = downlink ? 0 : capacity_.measured * sounded_codewords(size_);
  const int prbs = padded_prbs(size_.carrier);
  return {buffer.take<Decoded>(size_.users),   buffer.take<Decoded>(size_.cancels[direction_] ? size_.users : 0),
          buffer.take<CsiReport>(reports),     buffer.take<float>(soundings, prbs),
          buffer.take<float>(soundings, prbs), buffer.take<CapturedPrb>(capacity_.captured_prbs)};
}

JobWorkspace JobShape::carve_workspace(Carver& buffer) const {
  const std::size_t prbs = padded_prbs(size_.carrier);
  const int tx = size_.tx_antennas(direction_);
  const int rx = size_.rx_antennas(direction_);
  const int transmitters = size_.transmitters(direction_);
  const int receivers = size_.receivers(direction_);
  const RowRange received = DistantRows{size_, direction_}.received;
  auto* rows = buffer.take<float>(received.end(), prbs);
  return {buffer.take<float>(transmitters, prbs * tx * tx),
          rows,
          rows == nullptr ? nullptr : rows + received.first * prbs,
          buffer.take<float>(direction_ == Direction::downlink ? 2 * receivers : receivers, prbs * rx * rx),
          buffer.take<float>(whitened_in_workspace(rx, tx) ? capacity_.measured : 0, prbs * rx * (2 * tx + rx)),
          buffer.take<UserSamples>(size_.users)};
}

JobInput JobShape::input(std::byte* buffer) const {
  Carver carver{buffer};
  return carve_input(carver);
}

JobOutput JobShape::output(std::byte* buffer) const {
  Carver carver{buffer};
  return carve_output(carver);
}

JobWorkspace JobShape::workspace(std::byte* buffer) const {
  Carver carver{buffer};
  return carve_workspace(carver);
}

std::size_t JobShape::input_bytes() const {
  Carver carver;
  carve_input(carver);
  return carver.used_bytes();
}

std::size_t JobShape::output_bytes() const {
  Carver carver;
  carve_output(carver);
  return carver.used_bytes();
}

std::size_t JobShape::workspace_bytes() const {
  Carver carver;
  carve_workspace(carver);
  return carver.used_bytes();
}

}  // namespace ltemimo
