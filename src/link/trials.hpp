#pragma once

#include "link/coding_batch.hpp"
#include "link/known_channel.hpp"
#include "link/scrambling.hpp"

namespace ltemimo::chain {

/// One transmission over a known channel.
struct KnownTransmission {
  CodewordFormat format;
  Passage passage;  ///< Without the places of its parts.
  Tti tti;          ///< With the next, for its scrambling.
  int codeword;
  std::vector<FilteredLayer> rows;
  std::vector<std::uint8_t> prbs;  ///< Empty if it needs none.
};

/// The most that one block may have.
struct TrialLimits {
  int transmissions;
  int coded_bits;  ///< In each, like the next two.
  int rows;
  int elements;
};

/// Codes blocks, passes their transmissions over known channels, and decodes them, in batches over a back end's
/// streams.
class Trials {
 public:
  using OnResult = std::function<void(const BlockResult&)>;

  Trials(std::unique_ptr<Device> device, const TrialLimits& limits);

  /// `bits` is a size that needs no filler. Results come in the order of their trials, in this call or a later one.
  void add(int bits, const Draws& payload, std::span<const KnownTransmission> transmissions, OnResult on_result);

  /// Delivers every result.
  void flush();

 private:
  void open_batch();
  void next_stream();

  CodeTables codes_;
  Scrambling scrambling_;
  std::unique_ptr<Device> device_;
  std::vector<std::vector<OnResult>> waiting_;  // [stream]
  int stream_ = 0;                              // That is being filled.
  std::optional<BlockWriter> writer_;
  std::vector<CodewordFormat> formats_;
};

}  // namespace ltemimo::chain
