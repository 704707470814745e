#pragma once

#include <ltemimo/link.hpp>

#include "lte/codebook.hpp"
#include "lte/resource_grid.hpp"

namespace ltemimo::chain {

/// What follows from a link case.
class LinkFormat {
 public:
  /// @throws InputError naming the key.
  explicit LinkFormat(LinkCase link_case);

  [[nodiscard]] const LinkCase& link_case() const { return case_; }
  [[nodiscard]] const Carrier& carrier() const { return carrier_; }
  [[nodiscard]] PrbSet prbs() const { return prbs_; }
  [[nodiscard]] bool uplink() const { return case_.signal.direction == Direction::uplink; }
  [[nodiscard]] bool closed_loop() const { return mode_ == 4; }
  [[nodiscard]] const PrecoderSet& precoders() const;
  [[nodiscard]] int codewords() const;
  [[nodiscard]] int control_symbols() const { return case_.signal.control_symbols.value_or(2); }
  [[nodiscard]] int pmi_delay_ms() const { return case_.receiver.pmi_delay_ms.value_or(fdd_timing.round_trip_ms); }

  // These take a TTI, or a subframe's number in its frame.
  [[nodiscard]] bool carries_data(int tti) const;
  [[nodiscard]] int elements(int tti) const;
  [[nodiscard]] std::vector<ResourceElement> places(int tti) const;
  /// Of a new block.
  [[nodiscard]] int block_bits(int tti, int codeword) const;
  /// `transmission` counts from 0.
  [[nodiscard]] CodewordFormat codeword(int tti, int codeword, int transmission = 0) const;

 private:
  LinkCase case_;
  Carrier carrier_;
  PrbSet prbs_;
  int mode_;  // 0 in the uplink.
};

/// What is wrong with so many ports and layers in a downlink mode from 1 to 4; null if nothing is.
[[nodiscard]] const char* mode_problem(int mode, int ports, int layers);

}  // namespace ltemimo::chain
