#include "rrc/handover.hpp"

namespace ltemimo {

Handover::Handover(const Scene& scene, RrcState& state, UeId user)
    : environment_{scene.environment()},
      settings_{scene.scenario().handover},
      user_{user},
      serving_{scene.channel().network.users[user].cell},
      prbs_{scene.channel().network.prbs},
      heard_{scene.changing()->heard(user)},
      connection_{state.connections[user]},
      measurements_{environment_, state.measurements[user]},
      monitor_{scene.scenario().mobility.update_ms, state.link_quality[user], connection_.monitored_ms} {}

/// The mean SINR of the reference signals. A small cell's user monitors its link in the blank subframes, if there are
/// any.
double Handover::link_quality(const IdArray<CellId, CellActivity>& activity) const {
  const ActiveCell& own = environment_.cell(serving_);
  const bool shielded =
      own.small && environment_.scenario().coordination.blank_subframes.find('1') != std::string::npos;
  const double interference_mw = heard_.interference_mw(
      environment_, serving_, [&](CellId cell) { return shielded ? activity[cell].blank : activity[cell].all; });
  return own.mw * heard_.gain(serving_).measured / (interference_mw + own.noise_mw.downlink * prbs_);
}

std::optional<CellChange> Handover::decide(Tti now, const IdArray<CellId, CellActivity>& activity) {
  measurements_.filter(heard_);
  if (now < connection_.connected_at) return std::nullopt;
  monitor_.add(link_quality(activity));
  std::optional<Tti>& t310_since = connection_.t310_since;
  const std::optional<Decibel> recent = monitor_.mean(RadioLinkMonitor::in_sync_ms);
  const std::optional<Decibel> longer = monitor_.mean(RadioLinkMonitor::out_of_sync_ms);
  if (recent && Decibel{settings_.in_sync_db} < *recent) {
    t310_since.reset();
  } else if (longer && *longer < Decibel{settings_.out_of_sync_db} && !t310_since) {
    t310_since = now;
  }

  if (const std::optional<CellId> target = measurements_.event_a3(now, serving_))
    return leave(now, *target, t310_since ? CellChangeCause::handover_failure : CellChangeCause::handover);
  if (!t310_since || now - *t310_since < settings_.t310_ms) return std::nullopt;
  return leave(now, measurements_.strongest().value_or(serving_), CellChangeCause::radio_link_failure);
}

CellChange Handover::leave(Tti now, CellId to, CellChangeCause cause) {
  const bool handed_over = cause == CellChangeCause::handover;
  const bool ping_pong =
      handed_over && to == connection_.last_cell && now - connection_.handed_over_at < settings_.ping_pong_ms;
  const CellChange change{user_, serving_, to, cause, ping_pong};
  connection_.last_cell = handed_over ? serving_ : CellId{};
  connection_.handed_over_at = now;
  connection_.connected_at = now + interruption_ms(settings_, change);
  connection_.t310_since.reset();
  monitor_.restart();
  measurements_.restart_events();
  return change;
}

}  // namespace ltemimo
