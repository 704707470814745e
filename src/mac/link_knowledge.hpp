#pragma once

#include <ltemimo/network.hpp>
#include <ltemimo/scheduler.hpp>
#include <memory>
#include <span>

#include "mac/bearer.hpp"
#include "mac/power_control.hpp"
#include "phy/job.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {

/// What one cell knows of one direction: its resources, and its users' channels from their latest measurements.
/// A `member` is a user's index within the cell. All that sets the downlink's MAC apart from the uplink's is here.
class LinkKnowledge {
 public:
  virtual ~LinkKnowledge() = default;

  /// Puts a new member in that place. Until it has been measured, its geometry or coupling loss stands in.
  virtual void admit(int member, const User& user) = 0;
  virtual void release(int member) = 0;
  /// Takes in a member's latest coupling loss, and the cell's power.
  virtual void follow(int member, const User& user) = 0;

  /// The PRBs that may carry data.
  [[nodiscard]] virtual PrbSet data_prbs() const = 0;
  [[nodiscard]] virtual int elements(PrbSet prbs, Tti tti, int rank) const = 0;
  [[nodiscard]] virtual float prb_power_mw(int member, int prbs) const = 0;

  /// The power on one PRB that a measurement is to assume.
  [[nodiscard]] virtual float measured_prb_mw(int member) const = 0;

  /// Null in the downlink.
  [[nodiscard]] virtual PowerControl* power_control(int /*member*/) { return nullptr; }

  /// Takes in entry `index` of a job's measurements.
  virtual void learn(int member, const JobOutput& output, int index) = 0;

  /// Fills in the radio's part.
  virtual void describe(int member, Candidate& candidate) const = 0;
  [[nodiscard]] virtual int rank(int member) const = 0;
  [[nodiscard]] virtual PerSubband pmi(int member) const = 0;

  /// For each coded bit of a codeword on `prbs`, at `rank(member)`, if the SINR is 2^offset times what was measured.
  [[nodiscard]] virtual PerModulation expected_information(int member, PrbSet prbs, int codeword,
                                                           float offset_log2) const = 0;

  /// log2 of the share of its SINR that `member` keeps if `partner` has `prbs` too. Unset if they may not share PRBs.
  [[nodiscard]] virtual std::optional<float> paired_offset_log2(int member, int partner, PrbSet prbs) const = 0;
};

// They start with no members. `scenario` has the one carrier, and the network must outlive them.
[[nodiscard]] std::unique_ptr<LinkKnowledge> make_downlink_knowledge(const DirectionContext& context,
                                                                     const Scenario& scenario, const Network& network,
                                                                     int cell);
[[nodiscard]] std::unique_ptr<LinkKnowledge> make_uplink_knowledge(const DirectionContext& context,
                                                                   const Scenario& scenario, const Network& network,
                                                                   int cell);

/// In an array that has a row of `width` for each member.
inline void insert_row(std::vector<float>& rows, int member, std::ptrdiff_t width) {
  rows.insert(rows.begin() + member * width, width, 0);
}
inline void erase_row(std::vector<float>& rows, int member, std::ptrdiff_t width) {
  rows.erase(rows.begin() + member * width, rows.begin() + (member + 1) * width);
}

/// All users of a cell sound in the same subframe, whose number modulo the period this is. Cells take turns.
[[nodiscard]] inline int sounding_phase(const UplinkSettings& settings, int cell) {
  return cell % settings.sounding_period_ms;
}

}  // namespace ltemimo
