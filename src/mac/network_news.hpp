#pragma once

// What the host tells a MAC after each update of the network. It holds all that takes a scene or a math library, so
// that the MAC can follow it wherever it runs, and its state need not come to the host.

#include "core/id_array.hpp"
#include "fading/control_impairments.hpp"
#include "mac/link_adaptation/power_control.hpp"

namespace ltemimo {

/// Of one UE on one carrier. Most are as in `UeOnCarrier`.
struct UeNews {
  bool in_use = false;
  bool primary = false;
  bool covered = false;
  bool at_edge = false;
  bool bundles_ttis = false;
  std::uint8_t guessed_cqi = 0;  ///< Until it has been measured, like the next.
  float guessed_sinr_per_mw = 0;
  int max_bits = 0;
  float sounding_mw = 0;
  ControlImpairments control{};
  PowerControl fresh_power{};  ///< In the uplink.
};

struct CellNews {
  bool on = true;
  float prb_mw = 0;
};

struct CarrierNews {
  IdSpan<UeSlot, UeNews> ues;
  IdSpan<CellId, CellNews> cells;
};

struct UeWhereabouts {
  CellId cell{};
  int usable_from = -1;  ///< Negative unless it starts afresh there.
};

/// For all carriers.
struct MoveNews {
  int* due_tti;  ///< The step before which the jobs' side must follow the news. Negative if the host has.
  IdSpan<UeSlot, UeWhereabouts> ues;
  int* first_leaver;  ///< [cell], and one more: an index into the next.
  UeSlot* leavers;    ///< By the cell that each was in.
};

}  // namespace ltemimo
