#pragma once

#include "link/episode.hpp"

namespace ltemimo::chain {

/// Feeds a back end with one link's episodes. A point takes them in their order, whichever ends first, so its result
/// does not depend on the batches.
class LinkRunner {
 public:
  /// The format must outlive it.
  LinkRunner(const LinkFormat& format, std::vector<double> snr_db, std::unique_ptr<Device> device, int threads);

  /// Of one of those SNRs. Nothing if `keep_going` said no.
  [[nodiscard]] std::optional<LinkPoint> measure(int point, const std::function<bool()>& keep_going);

 private:
  using Lanes = std::vector<std::optional<Episode>>;

  /// False if the stream has nothing to do.
  bool launch(int stream, Lanes& lanes, int point);
  void collect(int stream, Lanes& lanes, std::map<int, EpisodeTally>& ended);
  [[nodiscard]] bool is_enough(const PointTally& tally) const;

  const LinkFormat* format_;
  std::vector<double> snr_db_;
  CodeTables codes_;
  CodingLoad block_load_;  // Enough for any one codeword.
  Scrambling scrambling_;
  int lanes_ = 1;  // Of a stream.
  std::unique_ptr<Device> device_;
};

}  // namespace ltemimo::chain
