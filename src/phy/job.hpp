#pragma once

// What passes between the host and a PHY job: one direction of one TTI. Each buffer has a fixed size and holds its own
// counts, so that one CUDA graph serves every job.

#include <cstddef>
#include <cstdint>
#include <ltemimo/radio.hpp>

#include "core/carver.hpp"
#include "core/complex.hpp"
#include "core/ids.hpp"
#include "core/random.hpp"
#include "core/units.hpp"
#include "fading/interpolation.hpp"
#include "lte/block_rules.hpp"
#include "lte/codebook.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

struct JobHeader {
  int tti;
  int measured;
  bool grants_may_overlap;  ///< Within a cell.
};

/// What one user does in a job. All zeros is nothing.
struct Transmission {
  PrbSet prbs;
  float precoder_mw;  ///< The power on a PRB if all the layers of its rank were sent.
  int capture;        ///< Where its first PRB's matrices go, counted from 1; 0 for nowhere.
  std::uint8_t first_prb;
  std::uint8_t last_prb;
  std::uint8_t prb_count;
  std::uint8_t rank;
  std::uint8_t layer_mask;                 ///< Those that are.
  std::uint8_t modulation[max_codewords];  ///< As `modulation_index`.
  bool measures;                           ///< It is among `JobInput::measured`.
  PerSubband pmi;
};

/// Takes a legal grant.
[[nodiscard]] Transmission make_transmission(Direction direction, const BlockRules& rules, const Grant& grant,
                                             float prb_power_mw);

/// A user that reports CSI or sounds.
struct Measurement {
  int user;
  float prb_mw;        ///< What its data is expected to be sent with.
  float error_linear;  ///< The SINR that is measured, over the true one.
};

/// With a log-normal error of this deviation.
[[nodiscard]] Measurement make_measurement(Direction direction, DropSeed seed, int tti, UeId user, float prb_mw,
                                           Decibel error);

struct JobInput {
  JobHeader* header;
  Transmission* transmissions;  ///< [row], see `JobRows`.
  Measurement* measured;
};

struct Decoded {
  float information[max_codewords];
  float sinr_linear[max_codewords];
};

struct CapturedPrb {
  Complex<float> channel[max_ports][max_ports];
  Complex<float> covariance[max_ports][max_ports];
  float sinr_linear[max_ports];
};

struct JobOutput {
  Decoded* decoded;    ///< [row]
  Decoded* cancelled;  ///< [row]: each of two codewords without the other. Only from a SIC receiver.
  CsiReport* reports;  ///< [measured]; in the uplink only from several transmit antennas.
  float* snr_per_mw;   ///< [measured][sounded codeword][padded PRB]; uplink only, like the next.
  float* sinr_per_mw;
  CapturedPrb* captured;  ///< A grant's PRBs follow each other.
};

/// A job's buffers on the host.
struct JobRecord {
  JobInput input;
  JobOutput output;
};

/// What the stages of one job hand to each other.

struct JobWorkspace {
  float* tx_covariance;  ///< [transmitter][padded PRB] of Hermitian matrices, in mW.
  float* tx_mw;          ///< [transmitter][padded PRB]: their traces. The other `DistantRows` follow.
  float* distant;        ///< [receiver][padded PRB]: the last of those.
  /// [receiver][padded PRB] of Hermitian matrices: noise, and other cells and their users. The downlink has as many
  /// rows again for CSI.
  float* rx_covariance;
  float* whitened;       ///< [measured][padded PRB] of `Whitened`, if it is `whitened_in_workspace`.
  UserSamples* samples;  ///< [user]
};

/// Larger channels would not fit a thread block's shared memory.
[[nodiscard]] LTEMIMO_HOST_DEVICE constexpr bool whitened_in_workspace(int rx, int tx) { return rx * tx > 16; }

/// How many rows a sounding has.
[[nodiscard]] LTEMIMO_HOST_DEVICE int sounded_codewords(const Dimensions& size) {
  return size.antennas.uplink.user > 1 ? max_codewords : 1;
}

struct JobCapacity {
  int measured = 0;
  int captured_prbs = 0;
};

/// Where each array lies in the three buffers of a job. A buffer must be aligned to 64 bytes.
class JobShape {
 public:
  JobShape(const Dimensions& size, Direction direction, JobCapacity capacity)
      : size_{size}, direction_{direction}, capacity_{capacity} {}

  [[nodiscard]] const JobCapacity& capacity() const { return capacity_; }

  [[nodiscard]] JobInput input(std::byte* buffer) const;
  [[nodiscard]] JobOutput output(std::byte* buffer) const;
  [[nodiscard]] JobWorkspace workspace(std::byte* buffer) const;

  [[nodiscard]] std::size_t input_bytes() const;
  [[nodiscard]] std::size_t output_bytes() const;
  [[nodiscard]] std::size_t workspace_bytes() const;

 private:
  JobInput carve_input(Carver& buffer) const;
  JobOutput carve_output(Carver& buffer) const;
  JobWorkspace carve_workspace(Carver& buffer) const;

  Dimensions size_;
  Direction direction_;
  JobCapacity capacity_;
};

}  // namespace ltemimo
