// A simulation's options, with the calls from C++ back into Python.

#include <algorithm>

#include "common.hpp"

namespace ltemimo::python {
namespace {

const char* name_for(Direction direction) { return direction == Direction::downlink ? "downlink" : "uplink"; }

nb::dict grant_columns(std::span<const GrantOutcome> grants) {
  const auto bits = [](const GrantOutcome& sent, bool only_decoded) {
    int sum = 0;
    for (const BlockOutcome& block : sent.blocks) sum += block.decoded || !only_decoded ? block.bits : 0;
    return sum;
  };
  const auto first_sent = [](const GrantOutcome& sent) { return sent.grant.sends(0) ? 0 : 1; };
  nb::dict columns;
  columns["user"] = column_of(grants, [](const GrantOutcome& sent) { return sent.grant.user; });
  columns["cell"] = column_of(grants, &GrantOutcome::cell);
  columns["carrier"] = column_of(grants, [](const GrantOutcome& sent) { return sent.grant.carrier; });
  columns["first_prb"] = column_of(grants, [](const GrantOutcome& sent) { return sent.grant.prbs.first(); });
  columns["prbs"] = column_of(grants, [](const GrantOutcome& sent) { return sent.grant.prbs.size(); });
  columns["rank"] = column_of(grants, [](const GrantOutcome& sent) { return sent.grant.rank; });
  columns["power_dbm"] =
      column_of(grants, [](const GrantOutcome& sent) { return sent.grant.power_dbm.value_or(no_data); });
  columns["bits"] = column_of(grants, [&](const GrantOutcome& sent) { return bits(sent, false); });
  columns["decoded_bits"] = column_of(grants, [&](const GrantOutcome& sent) { return bits(sent, true); });
  columns["mcs"] = column_of(grants, [&](const GrantOutcome& sent) { return sent.grant.mcs[first_sent(sent)]; });
  columns["transmission"] =
      column_of(grants, [&](const GrantOutcome& sent) { return sent.blocks[first_sent(sent)].transmission; });
  columns["sinr_db"] =
      column_of(grants, [&](const GrantOutcome& sent) { return sent.blocks[first_sent(sent)].sinr_db; });
  return columns;
}

void tell(const nb::object& observer, const TtiOutcome& outcome) {
  constexpr std::array causes{"handover", "handover_failure", "radio_link_failure"};
  nb::list packets;
  for (const PacketOutcome& packet : outcome.packets) {
    packets.append(nb::make_tuple(name_for(packet.direction), packet.user, packet.bearer, packet.number, packet.tag,
                                  packet.bytes, packet.arrival, packet.end, packet.delivered));
  }
  nb::list changes;
  for (const CellChange& change : outcome.cell_changes)
    changes.append(nb::make_tuple(change.user, change.from, change.to, causes.at(static_cast<int>(change.cause))));
  observer(outcome.entry, outcome.drop, outcome.tti, outcome.measured, grant_columns(outcome.downlink),
           grant_columns(outcome.uplink), packets, changes);
}

/// The arrays are copies, so that a scheduler may keep them.
void ask(const nb::object& scheduler, const NetworkOpportunity& offer, const NetworkAllocation& choice) {
  const auto copy = [](auto values) { return to_array(std::vector(values.begin(), values.end())); };
  nb::dict columns;
  columns["cell"] = copy(offer.cell);
  columns["average_bits_per_tti"] = copy(offer.average_bits_per_tti);
  columns["queued_bits"] = copy(offer.queued_bits);
  columns["head_delay_ms"] = copy(offer.head_delay_ms);
  columns["priority"] = copy(offer.priority);
  columns["rank"] = copy(offer.rank);
  columns["full_power_prbs"] = copy(offer.full_power_prbs);
  columns["cces"] = copy(offer.cces);
  columns["free_cces"] = copy(offer.free_cces);
  const auto answer = nb::cast<nb::dict>(scheduler(name_for(offer.direction), offer.tti, offer.carrier, offer.entries,
                                                   offer.units, offer.unit_prbs, copy(offer.bits), columns));
  const auto take = [&]<class T>(const char* name, std::span<T> into) {
    if (!answer.contains(name)) return;
    const auto given = nb::cast<Input<T>>(answer[name]);
    std::copy_n(given.data(), std::min(given.size(), into.size()), into.begin());
  };
  take("user", choice.user);
  take("mcs", choice.mcs);
  take("rank", choice.rank);
  take("pmi", choice.pmi);
  take("power_offset_db", choice.power_offset_db);
}

nb::object answer_for(const nb::object& function, const LinkEnds& ends) {
  return function(ends.drop, ends.cell, ends.site, ends.site_x_m, ends.site_y_m, ends.site_height_m, ends.x_m, ends.y_m,
                  ends.height_m, ends.frequency_ghz);
}

/// Each row has the delay, the four angles, and the real and imaginary part of each gain.
std::vector<ChannelPath> paths_from(const nb::object& table) {
  const auto rows = nb::cast<nb::ndarray<const double, nb::shape<-1, 13>, nb::c_contig, nb::device::cpu>>(table);
  std::vector<ChannelPath> paths;
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    ChannelPath& path = paths.emplace_back(ChannelPath{rows(i, 0), rows(i, 1), rows(i, 2), rows(i, 3), rows(i, 4)});
    for (std::size_t k = 0; k < path.gain.size(); ++k) path.gain[k] = {rows(i, 5 + 2 * k), rows(i, 6 + 2 * k)};
  }
  return paths;
}

/// Sets `into` to call `use(function, arguments...)` under the GIL, if the options have that function.
template <class Result, class... Arguments, class Use>
void connect(const nb::dict& raw, const char* name, std::function<Result(Arguments...)>& into, Use use) {
  if (!raw.contains(name)) return;
  into = [function = Shared{raw[name]}, use](Arguments... arguments) {
    const nb::gil_scoped_acquire gil;
    return use(*function, arguments...);
  };
}

Backend backend_called(const std::string& name) {
  if (name == "auto") return Backend::automatic;
  if (name == "cpu") return Backend::cpu;
  if (name == "cuda") return Backend::cuda;
  throw InputError{"The back end is \"" + name + R"(". Use "auto", "cpu" or "cuda".)"};
}

}  // namespace

Direction direction_called(const std::string& name) {
  if (name == "downlink") return Direction::downlink;
  if (name == "uplink") return Direction::uplink;
  throw InputError{"The direction is \"" + name + R"(". Use "downlink" or "uplink".)"};
}

nb::object best_users(const Input<float>& bits, const Input<std::int32_t>& cell, const Input<double>& scores, int cells,
                      int users, int units) {
  const auto entries = static_cast<int>(cell.size() / std::max(users, 1));
  std::vector<std::int32_t> chosen(std::size_t{1} * entries * cells * units);
  choose_best_users({.entries = entries,
                     .cells = cells,
                     .users = users,
                     .units = units,
                     .bits = {bits.data(), bits.size()},
                     .cell = {cell.data(), cell.size()}},
                    {scores.data(), scores.size()}, chosen);
  return to_array(std::move(chosen));
}

SimulationOptions options_from(const nb::dict& raw) {
  SimulationOptions options{.engine = {.backend = backend_called(nb::cast<std::string>(raw["backend"])),
                                       .threads = nb::cast<int>(raw["threads"])},
                            .pace = nb::cast<double>(raw["pace"]),
                            .lockstep = nb::cast<bool>(raw["lockstep"])};
  if (raw.contains("channel_file")) options.channel = nb::cast<OwnChannel>(raw["channel_file"]);
  connect(raw, "on_tti", options.on_tti, tell);
  connect(raw, "downlink_scheduler", options.downlink_network_scheduler, ask);
  connect(raw, "uplink_scheduler", options.uplink_network_scheduler, ask);
  connect(raw, "gain_db", options.channel.gain_db, [](const nb::object& function, const LinkEnds& ends) {
    return nb::cast<double>(answer_for(function, ends));
  });
  connect(raw, "paths", options.channel.paths,
          [](const nb::object& function, const LinkEnds& ends) { return paths_from(answer_for(function, ends)); });
  return options;
}

}  // namespace ltemimo::python
