#pragma once

#include <ltemimo/scheduler.hpp>

#include "fading/carrier_channel.hpp"

namespace ltemimo {

/// Coordinated muting on one carrier. In each subband a site may silence one cell, if the best rates over their
/// averages that its other cells then expect add up to more than all of them would have had. It keeps to that for a
/// while. Calls for different sites may run side by side.
class Muting {
 public:
  /// The drop must outlive it. Reports are at most `longest_lag_ms` old.
  Muting(const CarrierChannel& drop, int longest_lag_ms, float most_bits_per_prb);

  /// One cell of a site, before it schedules.
  struct Contender {
    int cell;
    PrbSet* free;
    std::span<Candidate> candidates;
  };

  /// Takes the silenced PRBs from `free`, and raises the rates of the candidates that gain.
  void decide(Tti tti, std::span<const Contender> site);

  /// The user's latest report was measured in `tti`, and holds the gain of whatever was silent then.
  void note_report(int user, Tti tti);

  /// log2 of the SINR on `prbs` in `tti`, over what the user reported.
  [[nodiscard]] float offset_log2(int user, PrbSet prbs, Tti tti) const;

 private:
  static constexpr int nobody = -1;

  struct Decision {
    Tti turn = -1;
    int cell = nobody;
  };

  [[nodiscard]] int best_to_silence(std::span<const Contender> site, int prb) const;
  [[nodiscard]] std::size_t at(int cell, Tti tti) const { return std::size_t{1} * cell * depth_ + tti % depth_; }
  /// What a PRB is expected to carry while the user's rival is silent, or is not.
  [[nodiscard]] float bits(const Candidate& candidate, int prb, bool rival_silent) const;

  const CarrierChannel& channel_;
  int depth_;
  float most_bits_per_prb_;                                    // Of one layer.
  std::vector<PrbSet> silent_;                                 // [cell][TTI modulo the depth]
  std::vector<std::array<Decision, max_subbands>> decisions_;  // [the first cell of a site]
  std::vector<PrbSet> at_report_;                              // [user]: where its rival was silent.
  std::vector<float> bits_;                                    // [user][PRB]
};

}  // namespace ltemimo
