#include "rrc/handover.hpp"

#include <algorithm>

namespace ltemimo {
namespace {

constexpr float silent_dbm = -300;  // A cell that is off.

}  // namespace

Handover::Handover(const Scene& scene, int user)
    : scene_{&scene},
      settings_{&scene.environment().scenario().handover},
      user_{user},
      cells_(scene.channel().size.cells),
      monitor_{scene.environment().scenario().mobility.update_ms} {}

/// F = (1 - a) F + a M in dB, where a = 2^(-k / 4) is meant for a sample every 200 ms.
void Handover::filter(Tti now) {
  const RadioEnvironment& environment = scene_->environment();
  const double kept =
      std::pow(1 - std::exp2(-settings_->filter_coefficient / 4.0), environment.scenario().mobility.update_ms / 200.0);
  const std::span<const CellGain> gains = scene_->changing()->gains(user_);
  for (int cell = 0; cell < std::ssize(cells_); ++cell) {
    const RadioEnvironment::Radio& radio = environment.radio(cell);
    float& filtered = cells_[cell].filtered_dbm;
    const double dbm = radio.mw > 0 ? to_db(radio.mw * radio.bias * gains[cell].measured) : silent_dbm;
    const bool starts_afresh = now == 0 || radio.mw == 0 || filtered == silent_dbm;
    filtered = static_cast<float>(starts_afresh ? dbm : std::lerp(dbm, filtered, kept));
  }
}

/// The mean SINR of the reference signals. A small cell's user monitors its link in the blank subframes, if there are
/// any.
double Handover::link_quality(int serving, std::span<const Activity> activity) const {
  const RadioEnvironment& environment = scene_->environment();
  const std::vector<Cell>& cells = scene_->channel().network.cells;
  const bool shielded =
      cells[serving].small && environment.scenario().coordination.blank_subframes.find('1') != std::string::npos;
  const std::span<const CellGain> gains = scene_->changing()->gains(user_);
  double impairment_mw = environment.radio(serving).noise_mw.downlink * scene_->channel().size.carrier.prbs;
  for (int cell = 0; cell < std::ssize(cells); ++cell) {
    if (cell != serving)
      impairment_mw +=
          environment.radio(cell).mw * gains[cell].measured * (shielded ? activity[cell].blank : activity[cell].all);
  }
  return environment.radio(serving).mw * gains[serving].measured / impairment_mw;
}

/// Only a cell that meets the entering condition, Mn - Hys > Mp + Off, at every sample of that time counts.
std::optional<int> Handover::triggered(Tti now, int serving) {
  const double threshold_dbm = cells_[serving].filtered_dbm + settings_->offset_db + settings_->hysteresis_db;
  std::optional<int> best;
  for (int cell = 0; cell < std::ssize(cells_); ++cell) {
    Heard& heard = cells_[cell];
    if (cell == serving || heard.filtered_dbm <= threshold_dbm || heard.filtered_dbm == silent_dbm) {
      heard.entered_at = never;
      continue;
    }
    if (heard.entered_at == never) heard.entered_at = static_cast<int>(now);
    if (now - heard.entered_at >= settings_->time_to_trigger_ms &&
        (!best || heard.filtered_dbm > cells_[*best].filtered_dbm))
      best = cell;
  }
  return best;
}

std::optional<CellChange> Handover::measure(Tti now, std::span<const Activity> activity) {
  filter(now);
  if (now < connected_at_) return std::nullopt;
  const int serving = scene_->channel().network.users[user_].cell;
  monitor_.add(link_quality(serving, activity));
  if (monitor_.mean_db(RadioLinkMonitor::in_sync_ms) > settings_->in_sync_db) {
    t310_since_ = never;
  } else if (monitor_.mean_db(RadioLinkMonitor::out_of_sync_ms).value_or(HUGE_VAL) < settings_->out_of_sync_db &&
             t310_since_ == never) {
    t310_since_ = now;
  }

  if (const std::optional<int> target = triggered(now, serving))
    return leave(now, serving, *target,
                 t310_since_ == never ? CellChangeCause::handover : CellChangeCause::handover_failure);
  if (t310_since_ == never || now - t310_since_ < settings_->t310_ms) return std::nullopt;
  const auto best = static_cast<int>(std::ranges::max_element(cells_, {}, &Heard::filtered_dbm) - cells_.begin());
  return leave(now, serving, cells_[best].filtered_dbm == silent_dbm ? serving : best,
               CellChangeCause::radio_link_failure);
}

CellChange Handover::leave(Tti now, int from, int to, CellChangeCause cause) {
  const bool handed_over = cause == CellChangeCause::handover;
  const CellChange change{user_, from, to, cause,
                          handed_over && to == last_cell_ && now - handed_over_at_ < settings_->ping_pong_ms};
  last_cell_ = handed_over ? from : -1;
  handed_over_at_ = now;
  connected_at_ = now + interruption_ms(*settings_, change);
  monitor_.restart();
  t310_since_ = never;
  for (Heard& heard : cells_) heard.entered_at = never;
  return change;
}

}  // namespace ltemimo
