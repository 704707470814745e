#pragma once

#include <ltemimo/network.hpp>
#include <vector>

#include "phy/job.hpp"

namespace ltemimo {

/// Fills the input of one direction's jobs. It trusts its caller with the grants' legality and the job's capacity.
class JobWriter {
 public:
  JobWriter(const Network& network, Direction direction);

  void begin(const JobInput& input, Tti tti);

  /// Grants must come by rising cell. The result is the index of this one in the job's output.
  int transmit(const Grant& grant, float prb_power_mw, int capture = -1);
  void measure(int user);

  void end();

 private:
  void listen(int user, PrbSet prbs);
  void advance_to(int cell);

  Direction direction_;
  int cells_;
  PrbSet carrier_;
  std::vector<int> serving_cell_;  // [user]
  std::vector<int> listener_of_;   // [receiver]; -1 if it is none yet.
  JobInput input_{};
  int cell_ = 0;
  PrbSet cell_prbs_;
};

}  // namespace ltemimo
