#pragma once

#include <ltemimo/network.hpp>
#include <ltemimo/scheduler.hpp>
#include <memory>
#include <span>
#include <vector>

#include "mac/bearers/bearer.hpp"
#include "mac/link_adaptation/power_control.hpp"
#include "mac/prefetch.hpp"
#include "phy/job.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {

/// In an array that has a row of `width` for each member.
template <class T>
void insert_row(std::vector<T>& rows, int member, std::ptrdiff_t width) {
  rows.insert(rows.begin() + member * width, width, T{});
}
template <class T>
void erase_row(std::vector<T>& rows, int member, std::ptrdiff_t width) {
  rows.erase(rows.begin() + member * width, rows.begin() + (member + 1) * width);
}

using CodewordInformation = std::array<PerModulation, max_codewords>;

/// What a member can expect on `prbs` at its rank, if the SINR is 2^offset times what was measured.
struct Forecast {
  int member;
  float offset_log2;
  const PrbSet* prbs;
  CodewordInformation information;  ///< The result, for each coded bit.
};

inline constexpr int most_grants_in_turn = 2 * max_prbs;  ///< A pair on each PRB.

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
  void describe(int member, Candidate& candidate) const {
    const Link& link = links_[member];
    candidate.bits_per_prb = {&bits_per_prb_[member * row_width_], prbs_};
    candidate.full_power_prbs = link.full_power_prbs;
    candidate.useful_prbs = link.useful_prbs;
    candidate.rank = link.rank;
  }
  [[nodiscard]] int rank(int member) const { return links_[member].rank; }
  [[nodiscard]] const PerSubband& pmi(int member) const { return links_[member].pmi; }

  /// Starts to fetch what every TTI reads.
  void prefetch_links() const {
    prefetch_all(std::span{links_});
    prefetch_all(std::span{bits_per_prb_});
  }

  /// The same for what a grant from this PRB on reads.
  virtual void prefetch_grant(int member, int first_prb) const = 0;
  /// The same for what `learn` reads.
  virtual void prefetch_measurement(const JobOutput& output, int index) const = 0;

  /// Of up to `most_grants_in_turn`. Each is a long chain of arithmetic, so several together take less time.
  virtual void complete(std::span<Forecast> forecasts) const = 0;
  [[nodiscard]] CodewordInformation expected_information(int member, PrbSet prbs, float offset_log2) const {
    Forecast one{member, offset_log2, &prbs, {}};
    complete({&one, 1});
    return one.information;
  }

  /// log2 of the share of its SINR that `member` keeps if `partner` has `prbs` too. Unset if they may not share PRBs.
  [[nodiscard]] virtual std::optional<float> paired_offset_log2(int member, int partner, PrbSet prbs) const = 0;

 protected:
  /// As in `Candidate` and `Grant`.
  struct Link {
    PerSubband pmi{};
    std::uint8_t rank = 1;
    std::uint8_t full_power_prbs = 0;
    std::uint8_t useful_prbs = 0;
  };

  /// A member's row of `bits_per_prb` is padded to `row_width`.
  LinkKnowledge(int prbs, int row_width) : prbs_{static_cast<std::size_t>(prbs)}, row_width_{row_width} {}

  void insert_link(int member) {
    links_.emplace(links_.begin() + member);
    insert_row(bits_per_prb_, member, row_width_);
  }
  void erase_link(int member) {
    links_.erase(links_.begin() + member);
    erase_row(bits_per_prb_, member, row_width_);
  }
  [[nodiscard]] Link& link(int member) { return links_[member]; }
  [[nodiscard]] float* bits_per_prb(int member) { return &bits_per_prb_[member * row_width_]; }

 private:
  std::size_t prbs_;
  std::ptrdiff_t row_width_;
  std::vector<Link> links_;          // [member]
  std::vector<float> bits_per_prb_;  // [member][PRB]
};

// They start with no members. `scenario` has the one carrier, and the network must outlive them.
[[nodiscard]] std::unique_ptr<LinkKnowledge> make_downlink_knowledge(const DirectionContext& context,
                                                                     const Scenario& scenario, const Network& network,
                                                                     int cell);
[[nodiscard]] std::unique_ptr<LinkKnowledge> make_uplink_knowledge(const DirectionContext& context,
                                                                   const Scenario& scenario, const Network& network,
                                                                   int cell);

/// All users of a cell sound in the same subframe, whose number modulo the period this is. Cells take turns.
[[nodiscard]] inline int sounding_phase(const UplinkSettings& settings, int cell) {
  return cell % settings.sounding_period_ms;
}

}  // namespace ltemimo
