#pragma once

#include "fading/carrier_channel.hpp"
#include "propagation/link_gains.hpp"

namespace ltemimo {

/// By RSRP with range expansion, at random among the cells within `users.handover_margin_db` of the best.
[[nodiscard]] CellId select_cell(UeId user, const LinkGains& heard);

/// On a secondary carrier: the cell beside the one that each user has in `primary`, which must outlive the result.
[[nodiscard]] CellSelection cells_beside(const Network& primary);

// These attach a drop's users without the memory that their links take.

/// On the primary carrier.
void attach_users(const SharedDrop& drop, ThreadPool& threads, const LinkObserver& observe);
/// [carrier], with who is in coverage on each.
[[nodiscard]] std::vector<CarrierChannel> attach_on_every_carrier(const SharedDrop& drop, ThreadPool& threads);

}  // namespace ltemimo
