#include "mac/news_writer.hpp"

#include <algorithm>
#include <numeric>

#include "mac/cell_view.hpp"

namespace ltemimo {
namespace {

UeNews news_of(const CellView& cell, const Scene& scene, UeId id) {
  const CarrierChannel& channel = scene.channel();
  const User& user = channel.network.users[id];
  const Role role = channel.roles[id];
  const ControlImpairments& control = channel.control[id];
  const float share = 1 / static_cast<float>(user.antennas);
  UeNews news{.in_use = role.carries(cell.mac.direction),
              .primary = role.kind == Role::primary,
              .at_edge = user.geometry_db < scene.scenario().coordination.edge_geometry_db,
              .bundles_ttis = cell.mac.tti_bundling && cell.carrier.frame.bundling_processes() > 0 &&
                              user.coupling_loss_db > scene.scenario().uplink.tti_bundling_loss_db,
              .max_bits = cell.mac.rules.bits_per_tti,
              .control = {control.noise * share, control.neighbours * share, control.macro_neighbours * share}};
  news.covered = news.in_use && channel.covered[id][cell.mac.direction];
  // Until a UE has been measured, its geometry or coupling loss stands in.
  if (cell.mac.downlink()) {
    const auto& levels = cell.carrier.cqi_log2_sinr;
    const auto reached = std::ranges::upper_bound(levels, std::log2(to_linear(user.geometry_db))) - levels.begin();
    news.guessed_cqi = static_cast<std::uint8_t>(std::max<std::ptrdiff_t>(reached - 1, 0));
    if (news.max_bits != unlimited_bits)
      news.max_bits = static_cast<int>(static_cast<float>(news.max_bits) * role.downlink_share);
  } else {
    news.guessed_sinr_per_mw = static_cast<float>(to_linear(-user.coupling_loss_db) / cell.params.noise_mw);
    news.fresh_power = {scene.scenario(), Decibel{user.coupling_loss_db}};
  }
  return news;
}

/// A UE sounds the whole band, at the PUSCH's power. A cell is taken to get as much interference as its own users
/// cause.
void write_soundings(const CellView& cell, const UeSlots& slots, const Scene& scene) {
  const CarrierChannel& channel = scene.channel();
  const std::span<const int> served = scene.job_rows().users_of(cell.id);
  const PerDirection<double> noise_mw = scene.environment().cell(cell.id).noise_mw;
  const auto news = [&](int user) -> UeNews& { return cell.state.news.ues[slots.of(UeId{user})]; };
  const auto loss_of = [&](int user) { return Decibel{channel.network.users[user].coupling_loss_db}; };
  const auto sent_mw = [&](int user, int prbs) { return PowerControl{scene.scenario(), loss_of(user)}.prb_mw(prbs); };
  const auto users = static_cast<int>(std::ranges::count_if(served, [&](int user) { return news(user).covered; }));
  double impairment_mw = noise_mw.uplink;
  for (const int user : served) {
    if (news(user).covered)
      impairment_mw += sent_mw(user, divide_up(channel.network.prbs, users)) / loss_of(user).linear() *
                       channel.control[user].neighbours / users;
  }
  // One symbol of a PRB has the energy of twelve elements.
  for (const int user : served)
    news(user).sounding_mw = static_cast<float>(subcarriers_per_prb * sent_mw(user, channel.network.prbs) *
                                                noise_mw.downlink / impairment_mw);
}

}  // namespace

void write_move_news(const MacSetup& setup, const Scene& scene, std::span<const UeMove> moves, Tti now,
                     const MoveNews& news) {
  // Each is first put where it has come from, by its first move.
  std::fill_n(news.ues.data, news.ues.size, UeWhereabouts{});
  const std::span ends{news.first_leaver, static_cast<std::size_t>(setup.params.cells + 1)};
  std::ranges::fill(ends, 0);
  for (const UeMove& move : moves) {
    UeWhereabouts& ue = news.ues[setup.slots.of(move.user)];
    if (ue.usable_from < 0 && move.from.exists()) ++ends[ue.cell = move.from];
    ue.usable_from = static_cast<int>(now + move.interruption_ms);
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (const UeId user : IdsBelow<UeId>{setup.slots.count()}) {
    const UeSlot slot = setup.slots.of(user);
    const CellId from = std::exchange(news.ues[slot].cell, CellId{scene.channel().network.users[user].cell});
    if (from.exists()) news.leavers[--ends[from]] = slot;
  }
}

void write_carrier_news(const MacView& mac, const UeSlots& slots, const Scene& scene) {
  const Network& network = scene.channel().network;
  for (const CellId id : IdsBelow<CellId>{mac.params.cells}) {
    const CellView cell{mac, id, scene.environment().carrier()};
    cell.state.news.cells[id] = {network.cells[id].on,
                                 static_cast<float>(scene.environment().cell(id).mw / network.prbs)};
    for (const int user : scene.job_rows().users_of(id))
      cell.state.news.ues[slots.of(UeId{user})] = news_of(cell, scene, UeId{user});
    if (cell.mac.sounds_for_beams()) write_soundings(cell, slots, scene);
  }
}

}  // namespace ltemimo
