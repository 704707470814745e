#pragma once

#include <cstdint>
#include <ltemimo/proportion.hpp>
#include <optional>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// Audited blocks of one kind: what the network simulation predicted, and what the real decoder made of them.
struct AuditRow {
  int transmission = 1;       ///< So many were combined.
  std::optional<int> rank{};  ///< Unset for all, like the next.
  std::optional<int> mcs{};
  std::int64_t blocks = 0;
  std::int64_t failures = 0;
  double predicted_bler = 0;
  Proportion decoded_bler{};
  /// By how much every SINR would have to fall for the prediction to match. Unset beyond 3 dB, and where no block
  /// failed or all did.
  std::optional<double> offset_db{};
};

/// In each direction: a row for each transmission's number, then first transmissions by rank, then by rank and MCS.
struct Audit {
  double fraction = 0;
  std::vector<AuditRow> downlink;
  std::vector<AuditRow> uplink;
};

}  // namespace ltemimo
#pragma GCC visibility pop
