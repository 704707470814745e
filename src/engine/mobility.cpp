#include "engine/mobility.hpp"

#include <cmath>

namespace ltemimo {

Mobility::Mobility(std::span<const std::shared_ptr<Scene>> carriers, std::span<const Route> routes)
    : drop_{&carriers.front()->environment().drop()},
      decisions_(routes.size()),
      handovers_(routes.size()),
      pinned_(routes.size()) {
  const CarrierChannel& channel = carriers.front()->channel();
  for (const UeId user : IdsBelow<UeId>{channel.size.users}) {
    passages_.push_back({routes[user].place(), routes[user].place()});
    serving_.emplace_back(channel.network.users[user].cell);
  }
  moves_.reserve(routes.size());
  changes_.reserve(routes.size());
  change_ttis_.reserve(routes.size());
  const int bands = carriers_of(drop_->scenario, Direction::uplink);
  offers_ = {channel.size.users, bands};
  if (bands > 1) band_choice_.emplace(*drop_);
  if (!drop_->scenario.handover.enabled.value()) return;
  rrc_.emplace(carriers.first(bands));
  activity_.assign(bands, IdArray<CellId, CellActivity>{channel.size.cells});
}

void Mobility::transfer(Archive& archive) {
  archive(updated_for_, passages_, serving_, handovers_, pinned_, changes_, change_ttis_, rrc_, summary_);
}

std::span<const CellChange> Mobility::changes_at(Tti tti) const {
  const auto [first, last] = std::equal_range(change_ttis_.begin(), change_ttis_.end(), tti);
  return std::span{changes_}.subspan(first - change_ttis_.begin(), last - first);
}

void Mobility::forget_counts(Tti before) {
  summary_ = {};
  std::ranges::fill(handovers_, 0);
  for (std::size_t i = 0; i < changes_.size(); ++i) {
    if (change_ttis_[i] >= before) count(changes_[i]);
  }
}

void Mobility::count(const CellChange& change) {
  if (change.cause == CellChangeCause::handover) {
    ++summary_.handovers;
    ++handovers_[change.user];
    summary_.ping_pongs += change.ping_pong ? 1 : 0;
  } else {
    ++(change.cause == CellChangeCause::handover_failure ? summary_.handover_failures : summary_.radio_link_failures);
  }
}

void Mobility::note_loads(const NetworkMac& downlink) {
  for (int carrier = 0; carrier < std::ssize(activity_); ++carrier) {
    for (const CellId cell : activity_[carrier].ids()) {
      const CellView view{downlink.view(), cell, carrier};
      const CellParams& params = view.params;
      const double idle = crs_share(params.overhead.crs_ports);
      const double all = std::lerp(idle, 1.0, view.state.cells[cell].load);
      activity_[carrier][cell] = {all, params.small ? all : idle};
    }
  }
}

/// One that a driver moves takes no decision of its own in that update.
bool Mobility::measures(Tti now, const Parts& parts, UeId user) {
  const UserCommand command = parts.commands.of_user(user);
  return parts.attendance.is_present(user, now) && !command.starts_afresh() && !command.cell;
}

PrimaryCell Mobility::primary_of(const Parts& parts, UeId user) const {
  return {parts.serving.carrier_of(user), serving_[user]};
}

void Mobility::decide(Tti now, const Parts& parts, UeId user) {
  decisions_[user].reset();
  if (!measures(now, parts, user)) return;
  const CarrierId primary = parts.serving.carrier_of(user);
  Handover handover{*parts.carriers[primary], rrc_.value(), user};
  decisions_[user] = handover.decide(now, activity_[primary]);
  for (int carrier = 0; band_choice_ && carrier < band_choice_->bands(); ++carrier)
    offers_[user][carrier] = handover.measure(*parts.carriers[carrier], now);
}

void Mobility::move_user(const Parts& parts, UeId user, PrimaryCell to, int interruption_ms) {
  moves_.push_back({user, serving_[user], interruption_ms});
  serving_[user] = to.cell;
  if (band_choice_) parts.serving.change_band(user, to.carrier);
}

void Mobility::note_change(Tti now, const Parts& parts, CellChange change, CarrierId to) {
  const UeId user{change.user};
  const CellId target{change.to};
  change.from = drop_->cell_number(parts.serving.carrier_of(user), CellId{change.from});
  change.to = drop_->cell_number(to, target);
  move_user(parts, user, {to, target}, Handover::interruption_ms(drop_->scenario.handover, change));
  changes_.push_back(change);
  change_ttis_.push_back(now);
  if (now >= drop_->scenario.run.warmup_ms) count(change);
}

void Mobility::count_users_of_bands(Tti now, const Parts& parts) {
  BandChoice& choice = band_choice_.value();
  choice.forget_users();
  for (const UeId user : IdsBelow<UeId>{static_cast<int>(serving_.size())})
    choice.count(primary_of(parts, user), parts.attendance.is_present(user, now) ? 1 : 0);
}

/// One user after another, so that each sees the load that the others have left.
void Mobility::change_bands(Tti now, const Parts& parts) {
  BandChoice& choice = band_choice_.value();
  count_users_of_bands(now, parts);
  for (const UeId user : IdsBelow<UeId>{static_cast<int>(serving_.size())}) {
    if (decisions_[user] || !measures(now, parts, user)) continue;
    const CarrierId from = parts.serving.carrier_of(user);
    choice.count(primary_of(parts, user), -1);
    const CarrierId to = choice.best(offers_[user], from);
    if (const auto change =
            Handover{*parts.carriers[from], rrc_.value(), user}.follow_band(now, {to, offers_[user][to].cell}))
      note_change(now, parts, *change, to);
    choice.count(primary_of(parts, user), 1);
  }
}

void Mobility::advance(Tti now, Tti until, const Parts& parts, ThreadPool& threads) {
  if (parts.downlink != nullptr) note_loads(*parts.downlink);
  threads.for_ranges(static_cast<int>(passages_.size()), [&](int begin, int end) {
    for (int user = begin; user < end; ++user) {
      passages_[user] = {passages_[user].to, parts.routes[user].at(static_cast<double>(until))};
      if (rrc_) decide(now, parts, UeId{user});
    }
  });
  for (const std::optional<CellChange>& decision : decisions_) {
    if (decision) note_change(now, parts, *decision, parts.serving.carrier_of(UeId{decision->user}));
  }
  if (rrc_ && band_choice_) change_bands(now, parts);
}

bool Mobility::update(Tti now, const Parts& parts, ThreadPool& threads, Changes& changed) {
  moves_.clear();
  const auto overdue = std::ranges::lower_bound(change_ttis_, now - fdd_timing.feedback_ms) - change_ttis_.begin();
  changes_.erase(changes_.begin(), changes_.begin() + overdue);
  change_ttis_.erase(change_ttis_.begin(), change_ttis_.begin() + overdue);

  const int update_ms = drop_->scenario.mobility.update_ms;
  const Tti start = now - now % update_ms;
  const auto update_scenes = [&](bool again) {
    for (const auto& scene : parts.carriers)
      std::ranges::copy(scene->update(start, again, passages_, serving_, threads), std::back_inserter(changed));
  };
  const bool adjusted = adjust_cells(parts);
  const bool outgrown = redirect_users(parts);
  const bool regular = std::exchange(updated_for_, start) != start;
  if (regular) advance(now, start + update_ms, parts, threads);
  update_scenes(!regular);
  // Only now are the gains known that commands have changed.
  if (!parts.commands.empty() && settle_users(now, parts, adjusted)) update_scenes(true);
  return outgrown;
}

}  // namespace ltemimo
