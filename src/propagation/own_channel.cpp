#include "propagation/own_channel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

namespace ltemimo {
namespace {

/// Of a cell that is not heard. It keeps every logarithm and inverse finite.
constexpr double unheard_gain = 1e-25;
constexpr double most_own_gain_db = 50;

/// Unset if that sector has no cell on this band.
std::optional<LinkEnds> ends_of(const RadioEnvironment& environment, CellId cell, Point offset,
                                const Terminal& terminal) {
  const Drop& drop = environment.drop();
  const int number = drop.cell_number(environment.carrier(), cell);
  if (number < 0) return std::nullopt;
  const Point site = terminal.position - offset;
  return LinkEnds{drop.seed.drop,
                  number,
                  drop.place_of_cell(number).site,
                  site.x,
                  site.y,
                  environment.deployment().sites[environment.cell(cell).site].height_m,
                  terminal.position.x,
                  terminal.position.y,
                  terminal.height_m,
                  environment.scenario().carrier.frequency_ghz};
}

[[noreturn]] void refuse_answer(const LinkEnds& ends, const std::string& problem) {
  throw InputError{
      fmt::format("From cell {} to {:.1f}, {:.1f}, your channel has {}", ends.cell, ends.x_m, ends.y_m, problem)};
}

void check_path(const LinkEnds& ends, const ChannelPath& path) {
  constexpr double longest_ns = 1e6;
  if (!(path.delay_ns >= 0 && path.delay_ns <= longest_ns))
    refuse_answer(ends, fmt::format("a delay of {} ns. Use 0 to {}.", path.delay_ns, longest_ns));
  if (!std::isfinite(path.aod_deg + path.aoa_deg)) refuse_answer(ends, "an azimuth that is not finite.");
  for (const double zenith_deg : {path.zod_deg, path.zoa_deg}) {
    if (!(zenith_deg >= 0 && zenith_deg <= 180.001))
      refuse_answer(ends, fmt::format("a zenith of {} degrees. Use 0 to 180.", zenith_deg));
  }
  for (const std::complex<double>& gain : path.gain) {
    if (!(std::norm(gain) <= to_linear(most_own_gain_db)))
      refuse_answer(
          ends, fmt::format("a path that gains {} dB. It must be under {}.", to_db(std::norm(gain)), most_own_gain_db));
  }
}

/// The paths' powers add, as over the fading. TR 38.901 equation 7.5-22 has the product.
CellGain gain_through(const SectorAntenna& antenna, std::span<const ChannelPath> paths,
                      PerDirection<float> horizontal_share) {
  Polarised<double> sum;
  for (const ChannelPath& path : paths) {
    const PortResponse<float> port = antenna.respond(static_cast<float>(std::remainder(path.aod_deg, 360) / 360),
                                                     static_cast<float>(path.zod_deg / 360));
    sum.vertical += std::norm(path.gain[0] * double{port.theta} + path.gain[1] * double{port.phi});
    sum.horizontal += std::norm(path.gain[2] * double{port.theta} + path.gain[3] * double{port.phi});
  }
  const auto mean = [&](double share) {
    return std::max(std::lerp(sum.vertical, sum.horizontal, share), unheard_gain);
  };
  return {{mean(horizontal_share.downlink), mean(horizontal_share.uplink)}, mean(horizontal_share.downlink)};
}

CellGain given_gain(const OwnChannel& channel, const std::optional<LinkEnds>& ends) {
  const double gain_db = ends ? channel.gain_db(*ends) : -HUGE_VAL;
  if (ends && !(gain_db <= most_own_gain_db))
    refuse_answer(*ends,
                  fmt::format("a gain of {} dB. It must be under {}: a loss is negative.", gain_db, most_own_gain_db));
  const double gain = std::max(to_linear(gain_db), unheard_gain);
  return {{gain, gain}, gain};
}

}  // namespace

void require_one_source(const OwnChannel& channel) {
  if (channel.gain_db && channel.paths) throw InputError{"Your channel has both gain_db and paths. Set one of them."};
}

std::vector<ChannelPath> own_paths(const RadioEnvironment& environment, SiteId site, Point offset,
                                   const Terminal& terminal) {
  std::vector<ChannelPath> paths;
  for (const CellId cell : environment.cells_of(site)) {
    const std::optional<LinkEnds> ends = ends_of(environment, cell, offset, terminal);
    if (!ends) continue;
    paths = environment.drop().own_channel.paths(*ends);
    for (const ChannelPath& path : paths) check_path(*ends, path);
    break;
  }
  // The antennas have only what a cell's feeder loses beyond the common loss.
  const double through_feeder = std::sqrt(to_linear(-environment.large_scale(site).stage().feeder_loss_db));
  for (ChannelPath& path : paths) {
    for (std::complex<double>& gain : path.gain) gain *= through_feeder;
  }
  std::erase_if(paths, [](const ChannelPath& path) {
    return std::ranges::all_of(path.gain, [](std::complex<double> gain) { return std::norm(gain) < unheard_gain; });
  });
  if (paths.empty()) paths.push_back({.gain = {std::sqrt(unheard_gain), 0, 0, std::sqrt(unheard_gain)}});
  return paths;
}

void find_own_gains(const RadioEnvironment& environment, const GainQuery& query, Point offset, const Terminal& terminal,
                    std::span<CellGain> gains) {
  const OwnChannel& channel = environment.drop().own_channel;
  const SiteId site{query.site};
  const auto paths = channel.paths ? own_paths(environment, site, offset, terminal) : std::vector<ChannelPath>{};
  const double sites = std::max(query.stands_for, 1.0F);
  for (int i = 0; const CellId cell : environment.cells_of(site)) {
    const CellGain one = channel.paths ? gain_through(environment.cell(cell).antenna, paths, query.horizontal_share)
                                       : given_gain(channel, ends_of(environment, cell, offset, terminal));
    gains[i++] = {{sites * one.mean.downlink, sites * one.mean.uplink}, sites * one.measured};
  }
}

}  // namespace ltemimo
