#pragma once

#include "core/carver.hpp"
#include "mac/cell_view.hpp"
#include "mac/scheduling/pdcch.hpp"
#include "mac/scheduling/priority.hpp"
#include "mac/scheduling/zero_forcing.hpp"

namespace ltemimo {

/// Multi-user MIMO in the downlink, by greedy selection. In each subband, the user that the scheduler has chosen leads.
/// Then whoever adds most to the sum of rates over the scheduler's costs joins, for as long as anybody adds to it.
/// Each user of a group has one layer.
class UserGroups {
  struct Subband {
    PrbSet prbs;  ///< Its leader's.
    int count;    ///< Of its members; 0 if it has no leader.
    int members[max_group_users];
    int best;  ///< Who would join next, or -1.
    float worth;
    float gain;  ///< Of that one, over the leader at its own rank.
  };

 public:
  struct Member {
    PrbSet prbs;  ///< That it has, and then those that it shares too.
    UeSlot slot;
    Dci dci;       ///< That it has yet to claim.
    float weight;  ///< 1 over its cost.
    float olla_factor;
    float paired_factor;  ///< What its OLLA adds to that in a group.
    float power_factor;
    int zone;  ///< Of frequency reuse.
    int rank;  ///< Falls to 1 if it shares.
    bool may_lead;
    bool may_join;
    UeSlot partner{};
    float lost_prbs = 0;  ///< Of its power, to the others in its groups.
  };

  static constexpr std::size_t bytes_per_user = sizeof(Member) + sizeof(float) * max_subbands;
  static constexpr std::size_t fixed_bytes = sizeof(Subband) * max_subbands;

  /// Nobody shares the `closed` PRBs.
  LTEMIMO_HOST_DEVICE UserGroups(const CellView& cell, int subframe_set, Member* members, int count, PrbSet closed,
                                 Carver room)
      : cell_{cell},
        csi_{cell.state.csi[subframe_set]},
        members_{members},
        count_{count},
        closed_{closed},
        subband_count_{cell.carrier.carrier.subbands()},
        subbands_{room.take<Subband>(subband_count_)},
        worths_{room.take<float>(subband_count_, count)} {}

  /// Writes the cell's `UserGroup`s. Each member that had no PRBs takes one of `grants_left`.
  template <class Team>
  LTEMIMO_HOST_DEVICE void choose(const Team& team, Pdcch& pdcch, int grants_left) const {
    team.for_each(subband_count_, [&](int subband) { find_leader(subband); });
    const int most = std::min(cell_.params.ports, int{max_group_users});
    for (int size = 1; size < most; ++size) {
      team.for_each(subband_count_ * count_, [&](int i) { worths_[i] = worth_with(i / count_, i % count_, size); });
      team.for_each(subband_count_, [&](int subband) { find_best(subband); });
      if (size == 1) team.for_each(count_, [&](int member) { settle_rank(member); });
      for (int subband = 0; subband < subband_count_; ++subband)
        grants_left -= admit(team, subband, pdcch, grants_left);
    }
    team.for_each(subband_count_, [&](int subband) { publish(subband); });
    team.for_each(count_, [&](int member) { sum_up(member); });
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE float rate(float sinr) const {
    return at_most(portable_log2(1 + sinr / cell_.carrier.shannon_gap), cell_.params.served_efficiency[max_cqi]);
  }

  /// The first `users` of the subband's members, and then `last` if it is not negative.
  struct Trial {
    const UserGroups& groups;
    int subband;
    int users;
    int last;

    [[nodiscard]] LTEMIMO_HOST_DEVICE const Member& member(int k) const {
      return groups.members_[k < users ? groups.subbands_[subband].members[k] : last];
    }
    /// The direction of the kth.
    [[nodiscard]] LTEMIMO_HOST_DEVICE const PrecoderColumn& operator()(int k) const {
      if (groups.cell_.mac.sounds_for_beams()) return groups.csi_.beams[member(k).slot].columns[subband][0];
      return groups.cell_.mac
          .precoder_columns[groups.cell_.params.first_column + groups.csi_.rank_one[member(k).slot].pmi[subband]];
    }
    [[nodiscard]] LTEMIMO_HOST_DEVICE ZeroForcing solve() const {
      return {users + (last < 0 ? 0 : 1), groups.cell_.params.ports, *this, [&](int k) {
                return groups.cell_.carrier.cqi_sinr[groups.csi_.rank_one[member(k).slot].cqi[subband]] *
                       member(k).power_factor;
              }};
    }
  };

  /// The one that has most of its PRBs.
  LTEMIMO_HOST_DEVICE void find_leader(int subband) const {
    Subband own{};
    for (int i = 0; i < count_; ++i) {
      const PrbSet prbs = (members_[i].prbs & cell_.carrier.subbands[subband]) - closed_;
      if (members_[i].may_lead && prbs.size() > own.prbs.size()) own = {prbs, 1, {i}, -1, 0, 0};
    }
    if (own.count > 0) {
      const Member& leader = members_[own.members[0]];
      const auto rate_at = [&](int cqi) {
        return rate(cell_.carrier.cqi_sinr[cqi] * leader.power_factor * leader.olla_factor);
      };
      if (leader.rank == 1) own.worth = leader.weight * rate_at(csi_.rank_one[leader.slot].cqi[subband]);
      for (int codeword = 0; codeword < max_codewords && leader.rank > 1; ++codeword)
        own.worth += leader.weight * static_cast<float>(codeword_layers(leader.rank, codeword)) *
                     rate_at(csi_.cqi[leader.slot][codeword][subband]);
    }
    subbands_[subband] = own;
  }

  /// Of a group that has `size` members, with one more. 0 if that one cannot join.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float worth_with(int subband, int joining, int size) const {
    const Subband& own = subbands_[subband];
    const Member& other = members_[joining];
    if (own.count != size || !other.may_join || other.prbs.overlaps(cell_.carrier.subbands[subband]) ||
        other.zone != members_[own.members[0]].zone || (other.rank > 1 && !other.prbs.empty()))
      return 0;
    const Trial trial{*this, subband, size, joining};
    float worth = 0;
    trial.solve().for_each_sinr([&](int k, float sinr) {
      const Member& member = trial.member(k);
      worth += member.weight * rate(sinr * member.olla_factor * member.paired_factor);
    });
    return worth;
  }

  LTEMIMO_HOST_DEVICE void find_best(int subband) const {
    Subband& own = subbands_[subband];
    const float* worths = worths_ + std::ptrdiff_t{subband} * count_;
    own.best = -1;
    float highest = 0;
    for (int i = 0; i < count_; ++i) {
      own.best = worths[i] > highest ? i : own.best;
      highest = at_least(worths[i], highest);
    }
    own.gain = highest - own.worth;
    if (own.gain <= 0) own.best = -1;
  }

  /// A grant has one rank. So a leader of a higher one shares only if pairs gain over all of its subbands together.
  LTEMIMO_HOST_DEVICE void settle_rank(int index) const {
    Member& member = members_[index];
    if (member.rank == 1 || member.prbs.empty()) return;
    float gain = 0;
    int led_prbs = 0;
    for (int subband = 0; subband < subband_count_; ++subband) {
      const Subband& own = subbands_[subband];
      if (own.count == 0 || own.members[0] != index) continue;
      gain += static_cast<float>(own.prbs.size()) * own.gain;
      led_prbs += own.prbs.size();
    }
    member.may_lead = gain > 0 && 2 * led_prbs > member.prbs.size();
  }

  /// Lets the best one join, if the PDCCH has room for it. The result is how many grants that takes.
  template <class Team>
  [[nodiscard]] LTEMIMO_HOST_DEVICE int admit(const Team& team, int subband, Pdcch& pdcch, int grants_left) const {
    Subband& own = subbands_[subband];
    const int best = own.best;
    if (best < 0 || !members_[own.members[0]].may_lead || !members_[best].may_join) return 0;
    Member& joining = members_[best];
    const bool is_new = joining.prbs.empty();
    const bool has_room = !is_new || (grants_left > 0 && !pdcch.is_exhausted() && pdcch.claim(joining.dci));
    team.once([&] {
      joining.may_join = has_room;
      if (!has_room) return;
      own.members[own.count++] = best;
      own.worth += own.gain;
      joining.prbs |= own.prbs;
      joining.rank = members_[own.members[0]].rank = 1;
    });
    return is_new && has_room ? 1 : 0;
  }

  LTEMIMO_HOST_DEVICE void publish(int subband) const {
    UserGroup& group = cell_.state.groups[cell_.id][subband];
    group.count = subbands_[subband].count;
    if (group.count < 2) return;
    const Trial trial{*this, subband, group.count, -1};
    const ZeroForcing solution = trial.solve();
    solution.write_precoders(group.precoders.data());
    solution.for_each_sinr([&](int k, float sinr) {
      group.slots[k] = trial.member(k).slot;
      group.log2_sinr[k] = portable_log2(at_least(sinr / trial.member(k).power_factor, 1e-10F));
    });
  }

  LTEMIMO_HOST_DEVICE void sum_up(int index) const {
    Member& member = members_[index];
    for (int subband = 0; subband < subband_count_; ++subband) {
      const UserGroup& group = cell_.state.groups[cell_.id][subband];
      const int place = group.place_of(member.slot);
      if (place < 0) continue;
      member.partner = group.slots[place == 0 ? 1 : 0];
      member.lost_prbs +=
          static_cast<float>(subbands_[subband].prbs.size()) * (1 - 1 / static_cast<float>(group.count));
    }
  }

  const CellView& cell_;
  const CsiState& csi_;
  Member* members_;
  int count_;
  PrbSet closed_;
  int subband_count_;
  Subband* subbands_;
  float* worths_;  // [subband][member]
};

}  // namespace ltemimo
