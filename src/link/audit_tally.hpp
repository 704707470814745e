#pragma once

#include <ltemimo/audit.hpp>
#include <map>
#include <span>
#include <tuple>

#include "phy/error_model.hpp"

namespace ltemimo::chain {

/// One direction's audited blocks.
class AuditTally {
 public:
  struct Kind {
    int transmission;
    int rank;
    int mcs;

    bool operator<(const Kind& other) const {
      return std::tie(transmission, rank, mcs) < std::tie(other.transmission, other.rank, other.mcs);
    }
  };

  struct Heard {
    BlockFormat format;
    float information;
  };

  /// A block that has had these transmissions. `count` must follow.
  void predict(const Kind& kind, std::span<const Heard> transmissions);
  void count(const Kind& kind, bool decoded);

  AuditTally& operator+=(const AuditTally& other);

  [[nodiscard]] std::vector<AuditRow> rows() const;

 private:
  static constexpr int steps_each_way = 15;
  static constexpr double step_db = 0.2;

  struct Sums {
    std::int64_t blocks = 0;
    std::int64_t failures = 0;
    /// The failures that are expected with every SINR lowered, from -3 dB to 3.
    std::array<double, 2 * steps_each_way + 1> expected{};

    Sums& operator+=(const Sums& other);
    [[nodiscard]] AuditRow row(AuditRow heading) const;
  };

  std::map<Kind, Sums> sums_;
};

}  // namespace ltemimo::chain
