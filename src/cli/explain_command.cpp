#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ltemimo/files.hpp>

#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

void print_line(std::string_view label, double value, std::string_view unit, std::string_view remark = "") {
  say("  {:<36}{:>8.1f} {:<{}}{}\n", label, value + 0.0, unit, remark.empty() ? 1 : 5, remark);
}

double sum_dbm(std::span<const HeardCell> cells) {
  double mw = 0;
  for (const HeardCell& cell : cells) mw += std::pow(10, cell.received_dbm / 10);
  return 10 * std::log10(mw);
}

void print_budget(const Explanation& explanation) {
  const User& user = explanation.user;
  const Cell& cell = explanation.cell;
  const LinkBudget& budget = explanation.budget;
  say("\nDownlink budget\n");
  print_line("Cell power", cell.power_dbm, "dBm");
  print_line("Antenna gain", budget.antenna_gain_db, "dBi",
             fmt::format("along the direct path; tilt {} degrees", cell.tilt_deg + cell.mechanical_tilt_deg));
  print_line("Other rays and polarisation", budget.multipath_gain_db, "dB");
  print_line("Feeder", -budget.feeder_loss_db, "dB");
  print_line("Path loss", -budget.path_loss_db, "dB",
             fmt::format("{:.0f} m, {}line of sight", budget.serving.distance_m, user.line_of_sight ? "" : "no "));
  print_line("Penetration", -budget.penetration_loss_db, "dB");
  print_line("Shadowing", budget.shadowing_gain_db, "dB");
  if (budget.tuning_gain_db != 0) print_line("Correction from a drive test", budget.tuning_gain_db, "dB");
  print_line("Received", budget.serving.received_dbm, "dBm",
             fmt::format("coupling loss {:.1f} dB, RSRP {:.1f} dBm", user.coupling_loss_db, budget.rsrp_dbm));

  say("\nStrongest interferers at full load, and noise\n");
  const std::span<const HeardCell> others = budget.interferers;
  const std::size_t listed = std::min<std::size_t>(others.size(), 5);
  for (const HeardCell& other : others.first(listed))
    print_line(other.name, other.received_dbm, "dBm",
               fmt::format("cell {}, {:.0f} m away", other.cell, other.distance_m));
  if (listed < others.size())
    print_line(fmt::format("The other {} cells", others.size() - listed), sum_dbm(others.subspan(listed)), "dBm");
  print_line("Noise", budget.noise_dbm, "dBm");
  print_line("SINR at one antenna (geometry)", user.geometry_db, "dB");
}

void print_use(const Explanation& explanation, std::int64_t duration_ms) {
  const auto row = [&](const char* label, double DirectionUse::*member, int decimals, double factor = 1) {
    const auto entry = [&](const DirectionUse& use) {
      return use.grants == 0 ? "none" : fmt::format("{:.{}f}", factor * use.*member, decimals);
    };
    say("  {:<36}{:>8}{:>10}\n", label, entry(explanation.downlink), entry(explanation.uplink));
  };
  say("\n{:<38}{:>8}{:>10}\n", fmt::format("Over {} ms", duration_ms), "Downlink", "Uplink");
  row("Power of a grant, dBm", &DirectionUse::power_dbm, 1);
  row("SINR behind the receiver, dB", &DirectionUse::sinr_db, 1);
  row("Rank", &DirectionUse::mean_rank, 2);
  row("MCS", &DirectionUse::mean_mcs, 1);
  row("First transmissions that failed, %", &DirectionUse::first_tx_bler, 1, 100);
  row("Share of the cell's PRBs, %", &DirectionUse::prb_fraction, 1, 100);
  row("Throughput, Mbit/s", &DirectionUse::mbps, 3);
}

/// In characters: the mast on the left, and the user on the right.
void print_profile(const Explanation& explanation) {
  constexpr int columns = 88;
  constexpr int rows = 14;
  const PathProfile& profile = explanation.profile;
  const std::vector<ProfileSample>& samples = profile.samples;
  const double mast_m = samples.front().terrain_m + explanation.cell.height_m;
  const double user_m = samples.back().terrain_m + explanation.user.height_m;
  const double low_m = std::ranges::min(samples, {}, &ProfileSample::terrain_m).terrain_m;
  const double high_m =
      std::max({mast_m, user_m, std::ranges::max(samples, {}, &ProfileSample::top_m).top_m, low_m + 1});
  const double row_m = (high_m - low_m) / (rows - 1);
  const auto row_of = [&](double m) { return static_cast<int>(std::lround((m - low_m) / row_m)); };
  std::vector<std::string> lines(rows, std::string(columns, ' '));
  for (int column = 0; column < columns; ++column) {
    const std::size_t first = column * samples.size() / columns;
    const auto own =
        std::span{samples}.subspan(first, std::max<std::size_t>((column + 1) * samples.size() / columns - first, 1));
    const ProfileSample highest = std::ranges::max(own, {}, &ProfileSample::top_m);
    for (int row = 0; row <= row_of(highest.top_m); ++row)
      lines[row][column] = row > row_of(highest.terrain_m) ? '#' : '^';
    char& on_path = lines[row_of(std::lerp(mast_m, user_m, column / (columns - 1.0)))][column];
    on_path = column == 0 ? 'A' : column == columns - 1 ? 'U' : on_path == ' ' ? '.' : '*';
  }
  say("\nThe path from the antenna A to the user U: ^ is terrain, # a building or a tree, and * the path within "
      "them\n");
  for (int row = rows - 1; row >= 0; --row)
    say("  {:>5.0f} m |{}\n", low_m + row * row_m, lines[row].erase(lines[row].find_last_not_of(' ') + 1));
  say("{:11}0{:>{}.0f} m\n", "", samples.back().distance_m, columns - 3);
  print_line("Of the path loss, for the terrain", profile.terrain_loss_db, "dB");
  if (profile.has_buildings) {
    print_line("For buildings and trees", profile.obstruction_loss_db, "dB",
               fmt::format("{:.0f} m of the path are within them", profile.depth_m));
  }
  if (!std::isnan(profile.p1812_loss_db))
    print_line("All of ITU-R P.1812's loss", profile.p1812_loss_db, "dB", "for comparison");
}

}  // namespace

int explain_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  const Explanation explanation = explain(scenario, arguments.user, {arguments.engine, arguments.drop});
  const User& user = explanation.user;
  print_inputs("", report);
  print_warnings(explanation.warnings);
  say("User {} of drop {} starts at ({:.0f}, {:.0f}) m, {} m high and {}.\n", arguments.user, arguments.drop, user.x_m,
      user.y_m, user.height_m, user.indoor ? "indoors" : "outdoors");
  say("It attaches to cell {}, {}, which has {} user{}.\n", user.cell, explanation.cell.name, explanation.cell_users,
      explanation.cell_users == 1 ? "" : "s");
  if (!user.in_coverage()) {
    say("It is out of coverage in {}, and gets no grants there.\n", user.dl_in_coverage   ? "the uplink"
                                                                    : user.ul_in_coverage ? "the downlink"
                                                                                          : "both directions");
  }
  print_budget(explanation);
  if (!explanation.profile.samples.empty()) print_profile(explanation);
  if (scenario.run.duration_ms > 0) print_use(explanation, scenario.run.duration_ms);
  return exit_status::success;
}

}  // namespace ltemimo::cli
