#pragma once

#include "fading/user_rays.hpp"

namespace ltemimo {

/// Divides a large drop's users, and its cells, into compact districts of equal size, and fills its `DistantLinks`.
/// A user keeps a gain to each cell of the districts that are near its own, and one to every other district. That one
/// is the sum over the district's cells, so the user hears, and causes, as much as it would cell by cell.
class Districts {
 public:
  /// `batches` is how many threads may `store` at once. The first two must outlive it.
  Districts(CarrierChannel& channel, const RadioEnvironment& environment, std::span<const Terminal> users, int batches);

  /// The users of a batch must come in order, and on one thread.
  void store(UeId user, const UserRays& links, int batch);

  /// Once every user is stored.
  void write_sums() const;

 private:
  /// Among the districts' members, of which each has room for the same number.
  struct Place {
    int district;
    int rank;
  };

  [[nodiscard]] static std::vector<Place> divide(std::span<const Point> points, int districts);
  void find_near(std::span<const Point> users, std::span<const Point> cells);
  /// What a cell's gains count for in its district's: in the downlink, its power.
  [[nodiscard]] double weight(Direction direction, int cell) const;
  [[nodiscard]] std::vector<float> shares(Direction direction) const;
  void write_sums(Direction direction) const;

  CarrierChannel& channel_;
  const RadioEnvironment& environment_;
  std::vector<Place> user_places_;
  std::vector<Place> cell_places_;
  std::vector<std::array<int, near_districts>> near_;  // [district of users]: those of cells.
  PerDirection<std::vector<float>> far_gains_;         // [batch][cell], summed over the users that it is far from.
};

}  // namespace ltemimo
