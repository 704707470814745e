#pragma once

#include "fading/survey.hpp"
#include "network/route.hpp"

namespace ltemimo {

/// Parts of arrays that a back end holds copies of.
using Changes = std::vector<std::span<const std::byte>>;

template <class... Arrays>
void note_change(Changes& changes, const Arrays&... arrays) {
  ((arrays.size() == 0 ? void() : changes.push_back(std::as_bytes(std::span{arrays.data(), arrays.size()}))), ...);
}

/// Keeps a drop's channel with its users as they move. docs/movement.md describes the model.
class ChangingChannel {
 public:
  /// Fills an empty drop as `populate` does. The first two must outlive it.
  ChangingChannel(const RadioEnvironment& environment, CarrierChannel& channel, ThreadPool& threads,
                  const Network* network);

  /// [cell]: the user's gains where the latest update's passage ends, or before the first where it was dropped.
  [[nodiscard]] std::span<const CellGain> gains(int user) const { return users_[user].gains; }

  /// The next update applies the cells' antennas to every ray again.
  void retrace() { retrace_ = true; }

  /// Makes the drop's channel that of `mobility.update_ms` from `tti`. Both spans have an entry for each user.
  void update(Tti tti, std::span<const Passage> passages, std::span<const int> serving, ThreadPool& threads,
              Changes& changes);

  /// What it takes beside the rays.
  [[nodiscard]] static double bytes(const Dimensions& size, int sites);

 private:
  /// The ray of a line of sight, which goes on through the segments.
  struct DirectRay {
    std::uint32_t east_rate;
    std::uint32_t north_rate;
    PerDirection<std::uint32_t> phases;
  };

  struct Segment {
    Terminal terminal;  // At its start.
    std::int64_t number = 0;
    double start_m = 0;                                 // How far the user had come by then.
    Point origin;                                       // The start before it was wrapped.
    std::vector<SitePath> paths;                        // [site], at the start.
    std::vector<int> path_slots;                        // [site], into the drop's; -1 if it has none.
    std::vector<std::optional<DirectRay>> direct_rays;  // [site]
    std::vector<PerDirection<double>> ray_gains;        // [cell]: what the rays of an explicit link carry.
    std::vector<int> ray_slots;                         // [cell], into the drop's; -1 if it is not explicit.
    std::vector<CellGain> gains;                        // [cell], at the latest place at which it was the newest.
    int written_paths = 0;                              // Since the last update.
  };

  struct MovingUe {
    Point dropped_at;
    Point wrap_shift;  // That brings it back into the grid.
    double travelled_m = 0;
    double renewal_m = 0;  // How far it will have come when the next segment is due.
    std::array<Segment, live_segments> segments;
    int newest = 0;
    bool cross_fades = false;
    std::vector<CellGain> gains;          // [cell], like the next two: at the latest place.
    std::vector<CellGain> earlier_gains;  // At the update.
    std::vector<CellGain> steps_log2;     // Of the gains before the newest segment, over those at its start.
  };

  /// Of the power, [segment].
  using Weights = std::array<double, live_segments>;

  [[nodiscard]] Weights weights(const MovingUe& user) const;
  [[nodiscard]] Stride stride(const MovingUe& user, Tti tti, const Passage& passage) const;
  void follow(int number, Tti tti, const Passage& passage, int serving, Survey& survey);
  void begin_segment(int number, Point place, int serving, Survey& survey);
  void trace(int number, int slot, std::optional<int> serving, Survey& survey);
  void join_direct_rays(int number);
  void write_direct_rays(const Segment& segment);
  void move(Segment& segment, Point place) const;
  [[nodiscard]] double step_left(const MovingUe& user) const;
  void blend_gains(MovingUe& user) const;
  void write_links(int number, int serving, const Weights& start, const Weights& end);
  [[nodiscard]] std::size_t first_ray_slot(int number, int slot) const;
  [[nodiscard]] std::size_t first_path_slot(int number, int slot) const;

  const RadioEnvironment& environment_;
  CarrierChannel& channel_;
  const MobilitySettings& settings_;
  int links_;  // In a segment.
  bool fading_;
  bool retrace_ = false;
  std::vector<MovingUe> users_;
  std::vector<Survey> surveys_;  // [thread]
};

}  // namespace ltemimo
