#pragma once

// The channel coding of PDSCH and PUSCH, TS 36.212 §5.1, stage by stage. A bit is a byte of 0 or 1. A log-likelihood
// ratio (LLR) is ln(P(0) / P(1)), and is held to steps of 1/8 within +-16. Each function throws `InputError` for a
// size or a value that LTE does not have.

#include <cstdint>
#include <ltemimo/code_block_sizes.hpp>
#include <ltemimo/engine.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

using Bits = std::vector<std::uint8_t>;
using BitSpan = std::span<const std::uint8_t>;

inline constexpr int max_code_block_bits = 6144;
inline constexpr int max_transport_block_bits = 500'000;

enum class Crc { a, b };  ///< gCRC24A ends a transport block, and gCRC24B each of its code blocks if it has several.

/// Of up to `max_transport_block_bits`. The first parity bit is the highest of the 24.
[[nodiscard]] std::uint32_t crc24(BitSpan bits, Crc kind);

[[nodiscard]] CodeBlockSizes code_block_sizes(int transport_block_bits);

/// The 188 lengths K that the turbo code has, rising from 40 to 6,144.
[[nodiscard]] std::vector<int> turbo_block_lengths();

struct DecoderOptions {
  int iterations = 8;      ///< The most passes through both constituent decoders, 1 to 100.
  bool stop_early = true;  ///< Once a code block's CRC holds.
};

struct TurboDecoded {
  Bits bits;                    ///< K for each block.
  std::vector<int> iterations;  ///< For each block, like the next.
  std::vector<bool> crc_holds;  ///< False if no CRC was named.
};

/// The turbo code of one length, for any number of blocks at once. A coded block is its three streams of K + 4 bits,
/// one after another. The decoder is max-log-MAP with extrinsics scaled by 0.75, and both back ends give the same bits.
/// Use each object from one thread at a time.
class TurboCodec {
 public:
  /// On a GPU it has `engine.downlink_streams` streams. @throws InputError, DeviceError
  explicit TurboCodec(int block_bits, const EngineOptions& engine = {});
  TurboCodec(TurboCodec&&) noexcept;
  TurboCodec& operator=(TurboCodec&&) noexcept;
  ~TurboCodec();

  [[nodiscard]] Bits encode(BitSpan blocks);

  /// `crc` is the one that each block ends in, if any. Without it, nothing stops early.
  [[nodiscard]] TurboDecoded decode(std::span<const float> llrs, const DecoderOptions& options = {},
                                    std::optional<Crc> crc = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Which of a coded block's bits are sent, §5.1.4.1.
struct RateMatching {
  int redundancy_version = 0;
  std::optional<int> soft_bits{};  ///< N_cb, if the receiver limits it.
  int filler_bits = 0;             ///< Zeros that the block starts with.
};

[[nodiscard]] Bits rate_match(BitSpan coded_block, int sent_bits, const RateMatching& matching = {});

/// The reverse: adds a transmission's LLRs to those of a coded block, which start as zeros. Filler is marked as sure.
void rate_recover(std::span<const float> llrs, std::span<float> coded_block, const RateMatching& matching = {});

/// One transmission of a transport block.
struct CodewordFormat {
  int coded_bits = 0;       ///< G, up to 2,000,000.
  int bits_per_symbol = 2;  ///< Qm: 2, 4, 6 or 8.
  int layers = 1;           ///< N_L: those of this codeword, or 2 for transmit diversity.
  int redundancy_version = 0;
  std::optional<int> soft_bits{};  ///< N_IR, if the receiver limits it.
};

/// The functions below prepare a back end for each call, so by default they keep to the calling thread.
inline constexpr EngineOptions on_this_thread{.backend = Backend::cpu, .threads = 1};

/// CRC, segmentation, turbo coding, rate matching and concatenation.
[[nodiscard]] Bits encode_transport_block(BitSpan payload, const CodewordFormat& format,
                                          const EngineOptions& engine = on_this_thread);

struct ReceivedCodeword {
  CodewordFormat format;
  std::span<const float> llrs;
};

struct DecodedTransportBlock {
  Bits payload;
  bool crc_holds = false;
  int iterations = 0;  ///< The most that a code block took.
};

/// Combines 1 to 28 transmissions, as HARQ does, and decodes them.
[[nodiscard]] DecodedTransportBlock decode_transport_block(int payload_bits,
                                                           std::span<const ReceivedCodeword> transmissions,
                                                           const DecoderOptions& options = {},
                                                           const EngineOptions& engine = on_this_thread);

}  // namespace ltemimo
#pragma GCC visibility pop
